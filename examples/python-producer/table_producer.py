"""Writes rows to a table that Thaw is moving, with Confluent's Python client. See docs/producers.md."""

import json
import logging
import time
from datetime import datetime, timedelta, timezone

from confluent_kafka import OFFSET_BEGINNING, Consumer, IsolationLevel, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec
from confluent_kafka.schema_registry import SchemaRegistryClient, topic_subject_name_strategy
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from fastavro.write import LOGICAL_WRITERS

LOG = logging.getLogger(__name__)
TIMEOUT = 15
MAX_HOLD = 0.6
BETWEEN_LOOKS = 2


def _nanos_since(epoch):
    def write(value, _schema):
        return (value - epoch) // timedelta(microseconds=1) * 1000 if isinstance(value, datetime) else value

    return write


# Snowflake's timestamps have nine digits by default, and fastavro's own types stop at six.
LOGICAL_WRITERS["long-local-timestamp-nanos"] = _nanos_since(datetime(1970, 1, 1))
LOGICAL_WRITERS["long-timestamp-nanos"] = _nanos_since(datetime(1970, 1, 1, tzinfo=timezone.utc))


def kafka_key(values):
    """The text of the key's value, or a JSON array of such texts if it has several columns."""
    if any(type(value) not in (str, int) for value in values):
        raise TypeError("Only str and int keys are written here. docs/producers.md gives the text of the other types.")
    texts = [str(value) for value in values]
    return texts[0] if len(texts) == 1 else json.dumps(texts, separators=(",", ":"), ensure_ascii=False)


class TableProducer:
    """Sends one table's changes, from one thread. A row is a dict with every column, by its name in ClickHouse.

    prefix: `<name>.<target>` from thaw.yaml, such as "shop.default.orders".
    key: the columns of `key` there, in that order.
    kafka, registry: the settings of Confluent's clients.
    follow: whether to flip to `main` after the cutover. Staying on `dual` is safe while the forwarder runs.
    """

    def __init__(self, prefix, key, kafka, registry, follow=True):
        self.topic = prefix + ".dual"
        self._main = prefix + ".main"
        self._key = key
        self._failure = None

        schemas = SchemaRegistryClient(registry)
        schema = schemas.get_latest_version(self.topic + "-value").schema
        before = json.loads(schema.schema_str)["fields"][0]["type"][1]
        self._identity = [field["name"] for field in before["fields"]]
        self._serialize = AvroSerializer(
            schemas,
            schema,
            conf={
                "auto.register.schemas": False,
                "subject.name.strategy": topic_subject_name_strategy,
                # Otherwise a misspelt column would be dropped, and a missing one sent as NULL.
                "validate.strict.allow.default": True,
            },
        )
        # librdkafka's default partitioner is not Java's, and without idempotence a retry can overtake.
        self._producer = Producer({**kafka, "partitioner": "murmur2_random", "enable.idempotence": True})
        # An earlier run of this application may have written up to here.
        self._written = _ends(kafka, self.topic)
        self._forwarder = _Forwarder(kafka, prefix + ".state") if follow else None
        self._look_at = 0

    def upsert(self, row):
        """Inserts a row, or replaces the one with its key."""
        self._send(row, before=None, after=row)

    def update(self, old, new):
        if self._key_of(old) == self._key_of(new):
            self._send(new, before=self._identity_of(old), after=new)
        else:
            self.upsert(new)
            self.delete(old)

    def delete(self, row):
        self._send(row, before=self._identity_of(row), after=None)

    def flush(self):
        """Returns once every write so far is safe, and raises if one has failed."""
        self._producer.flush()
        self._require_no_failure()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stop_following()
        self.flush()

    def _key_of(self, row):
        return kafka_key([row[column] for column in self._key])

    def _identity_of(self, row):
        return {column: row[column] for column in self._identity}

    def _send(self, row, **change):
        self._producer.poll(0)
        self._require_no_failure()
        if self._forwarder and time.monotonic() >= self._look_at:
            self._try_to_flip()
        key = self._key_of(row).encode()
        value = self._serialize(change, SerializationContext(self.topic, MessageField.VALUE))
        while True:
            try:
                return self._producer.produce(self.topic, key=key, value=value, on_delivery=self._delivered)
            except BufferError:
                self._producer.poll(1)

    def _delivered(self, error, record):
        if error:
            self._failure = error
        elif record.topic() != self._main:
            self._written[record.partition()] = record.offset() + 1

    def _require_no_failure(self):
        if self._failure:
            raise KafkaException(self._failure)

    def _try_to_flip(self):
        """Flips only when nothing sent to `dual` is still on its way, so that no later write can overtake it."""
        deadline = time.monotonic() + MAX_HOLD
        if (
            self._forwarder.has_sealed()
            and self._producer.flush(MAX_HOLD) == 0
            and self._forwarder.reaches(self._written, deadline)
        ):
            self.topic = self._main
            self._stop_following()
            LOG.info("Now sending to %s", self.topic)
        self._look_at = time.monotonic() + BETWEEN_LOOKS

    def _stop_following(self):
        if self._forwarder:
            self._forwarder.close()
            self._forwarder = None


class _Forwarder:
    """What the forwarder says of itself in the table's state topic."""

    def __init__(self, kafka, topic):
        self._forwarded_to = None
        # The client insists on a group, which it never joins.
        self._consumer = Consumer(
            {**kafka, "group.id": topic, "enable.auto.commit": False, "isolation.level": "read_committed"}
        )
        self._consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING)])

    def has_sealed(self):
        while self._read(0):
            pass
        return self._forwarded_to is not None

    def reaches(self, offsets, deadline):
        while any(forwarded < offset for forwarded, offset in zip(self._forwarded_to, offsets, strict=True)):
            if time.monotonic() >= deadline:
                return False
            self._read(0.02)
        return True

    def close(self):
        self._consumer.close()

    def _read(self, timeout):
        record = self._consumer.poll(timeout)
        if record is not None and record.error():
            LOG.warning("Cannot follow the cutover: %s", record.error().str())
        elif record is not None and record.key() == b"forwarder":
            state = json.loads(record.value())
            if state["format"] == 1:
                self._forwarded_to = state["value"]["forwardedTo"]
        return record is not None


def _ends(kafka, topic):
    admin = AdminClient(kafka)
    found = admin.list_topics(topic, TIMEOUT).topics[topic]
    if found.error:
        raise KafkaException(found.error)
    partitions = [TopicPartition(topic, number) for number in sorted(found.partitions)]
    ends = admin.list_offsets(
        {partition: OffsetSpec.latest() for partition in partitions},
        isolation_level=IsolationLevel.READ_UNCOMMITTED,
        request_timeout=TIMEOUT,
    )
    return [ends[partition].result().offset for partition in partitions]
