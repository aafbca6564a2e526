"""A Dask cluster on this machine answers oracle batches and indexes shards."""

import unittest

import test_grammars
import test_rules
from distributed import Client, LocalCluster


class OnDask(test_rules.InFolder, test_grammars.WithExecutor):
    @classmethod
    def setUpClass(cls):
        cluster = LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        )
        cls.addClassCleanup(cluster.close)
        client = Client(cluster)
        cls.addClassCleanup(client.close)
        cls.executor = client.get_executor(pure=False)

    def test_shards(self):
        self.check_shards(self.executor)

    def test_oracle(self):
        self.check_oracle(self.executor)


if __name__ == "__main__":
    unittest.main()
