"""The one reader of tables, for `audit` and `components`. Each step hands on to the next:

| Module | From | To |
|---|---|---|
| `files` | a command's arguments | for each file, the `reader` that its first bytes call for |
| `text` (with `splitting`), `workbook` | bytes | a `grid`: rows of cells |
| `layout` (with `key_lists`) | a grid's first rows | its separator, columns, titles and header |
| `rows`, `matrix`, `parquet` | a grid, or Parquet | batches of the `cells` that are asked for |
| `numerals` | cells | numbers |
| `contents` | batches | keys and numbers, each row with its file and line |

`options` says what a command asks for, `placeholders` watches the keys of its rows, and
`doubtful_keys` looks over those of its result.
"""
