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

  <artifactId>apache-tests</artifactId>
  <description>Apache Kafka's own producer tests, run with Sluice standing in</description>

  <properties>
    <!-- The last release that publishes these tests in this shape. -->
    <kafka.version>3.9.1</kafka.version>
    <producer>sluice</producer>
    <agent.option>-javaagent:${project.basedir}/../../agent/target/sluice-agent.jar</agent.option>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <dependencyManagement>
    <!-- The brokers run in the tests' JVM, and need the libraries that they were released with. -->
    <dependencies>
      <dependency>
        <groupId>com.fasterxml.jackson.core</groupId>
        <artifactId>jackson-core</artifactId>
        <version>2.16.2</version>
      </dependency>
      <dependency>
        <groupId>com.fasterxml.jackson.core</groupId>
        <artifactId>jackson-databind</artifactId>
        <version>2.16.2</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <!-- This only orders the build: the agent's jar brings Sluice with it. -->
    <dependency>
      <groupId>io.sluice</groupId>
      <artifactId>agent</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>${kafka.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>${kafka.version}</version>
      <classifier>test</classifier>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <version>${kafka.version}</version>
      <classifier>test</classifier>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-server-common</artifactId>
      <version>${kafka.version}</version>
      <classifier>test</classifier>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.mockito</groupId>
      <artifactId>mockito-core</artifactId>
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
          <argLine>${test.jvm.options} -Xmx2g ${agent.option}</argLine>
          <!-- On the class path, the agent's plain jar would hide the complete one. -->
          <classpathDependencyExcludes>
            <classpathDependencyExclude>io.sluice:agent</classpathDependencyExclude>
          </classpathDependencyExcludes>
          <dependenciesToScan>
            <dependency>org.apache.kafka:kafka_2.13:jar:test</dependency>
          </dependenciesToScan>
          <includesFile>${project.basedir}/tests.txt</includesFile>
          <failIfNoTests>true</failIfNoTests>
          <systemPropertyVariables>
            <producer>${producer}</producer>
            <junit.jupiter.extensions.autodetection.enabled>true</junit.jupiter.extensions.autodetection.enabled>
            <org.slf4j.simpleLogger.defaultLogLevel>error</org.slf4j.simpleLogger.defaultLogLevel>
            <org.slf4j.simpleLogger.log.org.apache.kafka.clients.producer>info</org.slf4j.simpleLogger.log.org.apache.kafka.clients.producer>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- The same tests on Apache's own producer, to tell a fault of Sluice's from one of the test or the machine. -->
      <id>baseline</id>
      <properties>
        <producer>apache</producer>
        <agent.option />
      </properties>
    </profile>
  </profiles>
</project>
