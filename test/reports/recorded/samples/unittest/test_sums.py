import unittest


class Sums(unittest.TestCase):
    def test_adds(self):
        self.assertEqual(2 + 3, 5)

    def test_doubles(self):
        """Twice as much."""
        self.assertEqual(2 * 4, 8)

    def test_carries(self):
        for left in (5, 6):
            with self.subTest(left=left):
                self.assertEqual(left + 5, 11)

    def test_stores(self):
        raise OSError("no database")

    @unittest.skip("later")
    def test_rounds(self):
        pass

    @unittest.expectedFailure
    def test_divides(self):
        self.assertEqual(1 / 3, 0.33)
