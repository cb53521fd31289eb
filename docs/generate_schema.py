"""Writes the course file's JSON Schema. Run it as `python docs/generate_schema.py`."""

from pathlib import Path

from causeline.config.course.json_schema import SCHEMA_FILE, schema_text

if __name__ == "__main__":
    path = Path(__file__).parent / SCHEMA_FILE
    path.write_text(schema_text(), encoding="utf-8", newline="\n")
    print(f"Wrote {path}.")
