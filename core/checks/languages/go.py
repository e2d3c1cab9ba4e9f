"""Go modules."""

from ..language import Check, Formatter, Language
from ..parsers.native import go_test

PACK = Language(
    lambda tree: (Check("lint", "go vet ./..."), Check("test", "go test ./...")) if tree.has("go.mod") else (),
    (go_test,),
    formatter=lambda tree: Formatter("gofmt -w {files}", (".go",)) if tree.has("go.mod") else None,
    start=lambda tree: "go run ." if tree.has("go.mod") and tree.has("main.go") else None,
    install=lambda tree: "go mod download" if tree.has("go.mod") else None,
    manifests=("go.mod", "go.sum"),
)
