<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, since importing it would then also impose the versions of Kafka and Jackson that we test with. -->
  <groupId>io.sluice</groupId>
  <artifactId>sluice-bom</artifactId>
  <version>0.3.0</version>
  <packaging>pom</packaging>

  <description>One version for all of Sluice's artifacts</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>producer-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>producer-compression</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>producer-idempotence</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>producer-spool</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>protocol</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>mini-broker</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>kafka-adapter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>sluice-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>agent</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>cli</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
