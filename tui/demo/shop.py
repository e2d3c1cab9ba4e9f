"""The tour's project. One test fails, since `round` takes half a cent to the nearest even one."""

FILES = {
    "README.md": """\
# Shop

Prices are in cents.
Orders of 50 euros or more are shipped for free.
""",
    "shop/__init__.py": "",
    "shop/tax.py": '''\
"""Value added tax."""

PERCENT = 19


def vat(cents):
    """The tax on a net price."""
    return round(cents * PERCENT / 100)


def gross(cents):
    return cents + vat(cents)
''',
    "shop/cart.py": '''\
"""What a customer pays."""

from shop.tax import gross

SHIPPING = 490


def shipping(cents):
    if cents >= 5000:
        return 0
    return SHIPPING


def total(prices):
    goods = gross(sum(prices))
    return goods + shipping(goods)
''',
    "tests/__init__.py": "",
    "tests/test_shop.py": """\
import unittest

from shop.cart import shipping, total
from shop.tax import vat


class Tax(unittest.TestCase):
    def test_vat(self):
        self.assertEqual(vat(1000), 190)

    def test_half_a_cent_rounds_up(self):
        self.assertEqual(vat(150), 29)


class Cart(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total([600, 400]), 1680)

    def test_free_shipping_from_50_euros(self):
        self.assertEqual(shipping(5000), 0)
""",
}
