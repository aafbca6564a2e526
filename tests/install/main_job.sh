# shellcheck shell=bash disable=SC2154
# Sourced by the checks of each way to install, with $root set.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
unset LD_LIBRARY_PATH PYTHONPATH

# usage: check_main_job EDUCE   Indexes data, fits a rule on the index and applies it.
check_main_job() {
    seq 1000 | sed 's/.*0$/error/' >data.log
    printf '490\t0\n500\t1\n' >labels.tsv
    echo 'rule(x; y) = x is /error/ and x >= y' >since.rule
    "$1" rule index since.rule data.log -o data.index
    "$1" rule fit since.rule data.log labels.tsv --index data.index -o fitted.rule >/dev/null
    [[ $("$1" rule match fitted.rule data.log --count) == 51 ]]
    echo "the main job works with $1"
}
