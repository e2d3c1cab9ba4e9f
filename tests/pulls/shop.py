"""A small FastAPI project, and scripted work on it."""

from pulls.scripts import edit, planned, write

from support.model_server import call

APP = """\
from fastapi import FastAPI
from pydantic import BaseModel

app = FastAPI()
ITEMS = {}


class Item(BaseModel):
    name: str
    price: float


@app.post("/items", status_code=201)
def add_item(item: Item):
    ITEMS[item.name] = item.price
    return item


@app.get("/items/{name}")
def price_of(name: str):
    return {"price": ITEMS[name]}
"""
CLIENT = """\
from fastapi.testclient import TestClient

import shop

client = TestClient(shop.app)
"""
FILES = {
    ".gitignore": ".venv/\n__pycache__/\n",
    "README.md": "# Shop\n\nItems and their prices.\n",
    "requirements.txt": "fastapi\nhttpx\npytest\npytest-cov\n",
    "shop.py": APP,
    "tests/test_items.py": f"""{CLIENT}

def test_an_item_has_its_price():
    client.post("/items", json={{"name": "tea", "price": 3}})
    assert client.get("/items/tea").json() == {{"price": 3}}
""",
}


def tests(name, body):
    return write(f"tests/test_{name}.py", f"{CLIENT}\n\n{body}")


def documented(text):
    return edit("README.md", "their prices.\n", f"their prices.\n\n{text}\n")


STATUS = planned(
    (
        "Add the route",
        edit("shop.py", '@app.post("', '@app.get("/status")\ndef status():\n    return {"ok": True}\n\n\n@app.post("'),
        tests("status", 'def test_status():\n    assert client.get("/status").json() == {"ok": True}\n'),
        write(
            "api/check_status.py",
            'import httpx\n\n\ndef test_live():\n    assert httpx.get("http://127.0.0.1:8000/status").json()["ok"]\n',
        ),
        documented("`GET /status` says whether it is up."),
    )
)

_REFUSES = """\
def test_a_price_of_zero_is_refused():
    assert client.post("/items", json={"name": "air", "price": 0}).status_code == 422
"""
# The first attempt lets zero through.
VALIDATION = planned(
    (
        "Constrain the price",
        edit("shop.py", "import BaseModel", "import BaseModel, Field"),
        edit("shop.py", "price: float", "price: float = Field(ge=0)"),
        tests("validation", _REFUSES),
    )
)
VALIDATION_REPAIR = edit("shop.py", "ge=0", "gt=0")

_CACHE = """\
import redis

store = redis.Redis(unix_socket_path="redis.sock", retry=None)


def cached(key, compute):
    try:
        if (known := store.get(key)) is not None:
            return float(known)
        store.set(key, value := compute(), ex=60)
        return value
    except redis.RedisError:
        return compute()
"""
_CACHES = """\
def test_prices_are_served_while_redis_is_down():
    client.post("/items", json={"name": "jam", "price": 2})
    assert client.get("/items/jam").json() == {"price": 2}


def test_a_cached_price_is_not_looked_up_again(monkeypatch):
    class Store(dict):
        def set(self, key, value, ex):
            self[key] = value

    monkeypatch.setattr("cache.store", Store())
    client.post("/items", json={"name": "oil", "price": 5})
    client.get("/items/oil")
    del shop.ITEMS["oil"]
    assert client.get("/items/oil").json() == {"price": 5}
"""
CACHE = planned(
    (
        "Cache prices in Redis",
        edit("requirements.txt", "pytest-cov\n", "pytest-cov\nredis\n"),
        call("run", command=".venv/bin/python -m pip install -r requirements.txt", install=True),
        write("cache.py", _CACHE),
        edit("shop.py", "app = FastAPI()", "from cache import cached\n\napp = FastAPI()"),
        edit("shop.py", "ITEMS[name]}", "cached(name, lambda: ITEMS[name])}"),
        tests("cache", _CACHES),
    )
)

_WEBHOOK = """\
@app.post("/webhooks/restock")
def restock(item: Item, x_secret: str = Header("")):
    if not hmac.compare_digest(x_secret, os.environ["HOOK_SECRET"]):
        raise HTTPException(401)
    return add_item(item)


@app.get("/items/"""
_DELIVERS = """\
def test_{name}(monkeypatch):
    monkeypatch.setenv("HOOK_SECRET", "right")
    answer = client.post("/webhooks/restock", json={{"name": "rye", "price": 1}}, headers={{"X-Secret": "{secret}"}})
    assert answer.status_code == {status}
"""
# The refusal is left for the tester.
WEBHOOK = planned(
    (
        "Take deliveries",
        edit(
            "shop.py",
            "from fastapi import FastAPI",
            "import hmac\nimport os\n\nfrom fastapi import FastAPI, Header, HTTPException",
        ),
        edit("shop.py", '@app.get("/items/', _WEBHOOK),
        tests("webhook", _DELIVERS.format(name="a_delivery", secret="right", status=200)),
    )
)
WEBHOOK_TEST = tests("refusal", _DELIVERS.format(name="a_wrong_secret", secret="wrong", status=401))

MANUAL = planned(
    ("Describe installing", write("docs/install.md", "# Install\n\n`pip install -r requirements.txt`\n")),
    ("Describe the API", write("docs/api.md", "# API\n\n`POST /items` and `GET /items/{name}`.\n")),
    ("Describe testing", write("docs/testing.md", "# Testing\n\n`python -m pytest`\n")),
    (
        "Link the pages",
        documented("See [installing](docs/install.md), the [API](docs/api.md), [tests](docs/testing.md)."),
    ),
)
