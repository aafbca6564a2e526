# An oracle server: Ruby's parser, without its compiler.
require "json"
require "ripper"

$stdout.sync = true
$stdin.set_encoding("UTF-8").each_line do |line|
  parser = Ripper.new(JSON.parse(line))
  parser.parse
  puts parser.error? ? 0 : 1
rescue StandardError
  puts 0
end
