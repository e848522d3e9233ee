package io.sluice.realkafka.internal;

/** The releases of Apache Kafka that can be started. All but the latest need Maven's {@code old-brokers} profile. */
public enum Release {
    V2_1("2.1.1"),
    V2_8("2.8.2"),
    V3_9("3.9.1"),
    V4_4("4.4.0");

    private final String number;

    Release(String number) {
        this.number = number;
    }

    public String number() {
        return number;
    }

    boolean needsZooKeeper() {
        return this == V2_1 || this == V2_8;
    }

    String classPath() {
        return ClassPaths.of("kafka-" + number);
    }
}
