"""The one reader of tables, for `audit` and `components`. `files.TableFiles` is the way in."""
