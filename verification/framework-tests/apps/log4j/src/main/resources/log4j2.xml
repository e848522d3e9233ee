<?xml version="1.0" encoding="UTF-8"?>
<Configuration>
  <Appenders>
    <Console name="console">
      <PatternLayout pattern="[%thread] %level %logger - %message%n"/>
    </Console>
    <Kafka name="kafka" topic="${sys:topic}" syncSend="true" ignoreExceptions="false">
      <PatternLayout pattern="%message"/>
      <Property name="bootstrap.servers">${sys:bootstrap.servers}</Property>
    </Kafka>
  </Appenders>
  <Loggers>
    <Root level="all">
      <AppenderRef ref="console"/>
      <AppenderRef ref="kafka"/>
    </Root>
  </Loggers>
</Configuration>
