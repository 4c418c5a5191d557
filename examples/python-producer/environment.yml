name: thaw-python-producer
channels:
  - conda-forge
dependencies:
  - python=3.12
  - python-confluent-kafka=2.14
  # What its schema registry client and Avro serializer import.
  - attrs
  - authlib
  - cachetools
  - fastavro
  - httpx
