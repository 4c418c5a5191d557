<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.thaw</groupId>
    <artifactId>thaw</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>thaw-reconcile</artifactId>
  <description>Fingerprints and row comparison.</description>

  <dependencies>
    <dependency>
      <groupId>dev.thaw</groupId>
      <artifactId>thaw-warehouse</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
