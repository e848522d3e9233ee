<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.sluice</groupId>
    <artifactId>sluice</artifactId>
    <version>0.3.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>artifact-tests</artifactId>
  <description>Installs into an empty repository, and uses each artifact from there</description>

  <dependencies>
    <dependency>
      <groupId>io.sluice</groupId>
      <artifactId>mini-broker</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <junit.jupiter.execution.timeout.default>15m</junit.jupiter.execution.timeout.default>
            <sluice.root>${maven.multiModuleProjectDirectory}</sluice.root>
            <sluice.version>${project.version}</sluice.version>
            <sluice.maven.home>${maven.home}</sluice.maven.home>
            <sluice.maven.repository>${settings.localRepository}</sluice.maven.repository>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
