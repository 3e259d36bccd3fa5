"""Answers the differential test's questions in real Spark.

Reads {"columns": [{name, type}], "rows": [[text]], "questions": [{sql, rows}]} from standard input, and writes one JSON
line for each question. Catalyst analyses and optimises an expression as it would for any query; Evaluator.java then
runs the plan's generated code on one row at a time, so that a failure costs that row alone and starts no job.
"""

import json
import sys
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession


def start() -> SparkSession:
    settings = {
        "spark.master": "local[1]",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Duser.timezone=UTC",
        "spark.sql.ansi.enabled": "true",
        "spark.sql.session.timeZone": "UTC",
        # Without these two, what is read twice, as by BETWEEN, is evaluated ahead of the AND or OR that guards it.
        "spark.sql.alwaysInlineCommonExpr": "true",
        "spark.sql.subexpressionElimination.skipForShortcutExpr": "true",
        "spark.sql.variable.substitute": "false",  # or ${name} would be cut out of a string before it is parsed
    }
    return SparkSession.builder.config(map=dict(settings)).getOrCreate()


def read_column(index: int, column: dict[str, str]) -> str:
    text, kind = f"_{index + 1}", column["type"]
    if kind == "binary":
        value = f"unhex({text})"
    elif "<" in kind:
        value = f"from_json({text}, '{kind}')"
    else:
        value = f"cast({text} AS {kind})"
    return f"{value} AS `{column['name']}`"


def main() -> None:
    request = json.load(sys.stdin)
    spark = start()
    columns = request["columns"]
    schema = ", ".join(f"_{i + 1} string" for i in range(len(columns)))
    text = spark.createDataFrame(request["rows"], schema)
    table = text.selectExpr(*(read_column(i, c) for i, c in enumerate(columns))).localCheckpoint()

    jvm: Any = spark._jvm
    compiler = jvm.org.codehaus.janino.SimpleCompiler()
    compiler.cook(Path(__file__).with_name("Evaluator.java").read_text())
    evaluator = compiler.getClassLoader().loadClass("Evaluator").newInstance()
    evaluator.load(table._jdf)
    for question in request["questions"]:
        kind, _, cells = evaluator.answer(question["sql"], " ".join(map(str, question["rows"]))).partition("\n")
        print(json.dumps({"sql": question["sql"], "type": kind, "cells": cells}))
    spark.stop()


if __name__ == "__main__":
    main()
