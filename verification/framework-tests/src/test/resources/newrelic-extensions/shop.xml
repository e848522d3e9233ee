<?xml version="1.0" encoding="UTF-8"?>
<!-- Makes New Relic's agent start a transaction for each order, as it does for a web request. -->
<extension xmlns="https://newrelic.com/docs/java/xsd/v1.0" name="shop" version="1.0" enabled="true">
  <instrumentation>
    <pointcut transactionStartPoint="true">
      <className>io.sluice.frameworks.TracedShop</className>
      <method>
        <name>order</name>
      </method>
    </pointcut>
  </instrumentation>
</extension>
