"""Writes one branch's orders until stopped: each is placed and then postponed, and every fifth is cancelled."""

import argparse
import itertools
import json
import logging
import os
import signal
import sys
import threading
from datetime import datetime, timedelta, timezone
from decimal import Decimal

from confluent_kafka import KafkaException
from confluent_kafka.schema_registry import SchemaRegistryError
from httpx import TransportError

from table_producer import TableProducer

BETWEEN_ORDERS = 0.02


def setting(name):
    return os.environ.get(name) or sys.exit(f"Set {name}. For a sandbox, source the `env` file in its directory.")


def kafka_settings():
    settings = {"bootstrap.servers": setting("KAFKA_BOOTSTRAP_SERVERS"), "enable.metrics.push": False}
    if os.environ.get("KAFKA_USER"):
        settings |= {
            "security.protocol": "SASL_SSL",
            "sasl.mechanism": "PLAIN",
            "sasl.username": setting("KAFKA_USER"),
            "sasl.password": setting("KAFKA_PASSWORD"),
        }
    return settings | authority("KAFKA_CA_FILE")


def registry_settings():
    user = setting("SCHEMA_REGISTRY_USER") + ":" + setting("SCHEMA_REGISTRY_PASSWORD")
    return {"url": setting("SCHEMA_REGISTRY_URL"), "basic.auth.user.info": user} | authority("SCHEMA_REGISTRY_CA_FILE")


def authority(name):
    return {"ssl.ca.location": setting(name)} if os.environ.get(name) else {}


def write_order(orders, branch, number):
    placed = {
        "branch": branch,
        "id": number,
        "due": datetime.now(timezone.utc).replace(tzinfo=None),
        "status": "placed",
        "total": Decimal("2.50") * number,
        "details": json.dumps({"items": number}),
    }
    postponed = {**placed, "due": placed["due"] + timedelta(hours=1), "status": "postponed"}
    orders.upsert(placed)
    # The table is sorted by `due`, so this has to be an update and not an upsert.
    orders.update(placed, postponed)
    if number % 5 == 0:
        orders.delete(postponed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("branch")
    parser.add_argument("--stay", action="store_true", help="keep writing to the dual topic after the cutover")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("table_producer").setLevel(logging.INFO)
    stopped = threading.Event()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: stopped.set())

    kafka, registry = kafka_settings(), registry_settings()
    with TableProducer("shop.default.orders", ["branch", "id"], kafka, registry, follow=not arguments.stay) as orders:
        for number in itertools.count(1):
            write_order(orders, arguments.branch, number)
            if stopped.wait(BETWEEN_ORDERS):
                break
    print(number, "orders, the last to", orders.topic)


if __name__ == "__main__":
    try:
        main()
    except (KafkaException, SchemaRegistryError, TransportError) as failure:
        sys.exit(f"Cannot write orders: {failure}. Check the environment, and that `thaw init` has been run.")
