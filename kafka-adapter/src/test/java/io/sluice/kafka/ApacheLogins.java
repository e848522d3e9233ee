package io.sluice.kafka;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

/** Apache's own SASL handlers, which some tests run. */
final class ApacheLogins {
    private ApacheLogins() {}

    /** Before kafka-clients 3.9.1 they call {@code Subject.getSubject}, which throws from JDK 23, in Apache's producer too. */
    static void assumeTheyRunOnThisJdk() {
        String replacement = "/org/apache/kafka/common/internals/SecurityManagerCompatibility.class";
        assumeTrue(Runtime.version().feature() < 23 || ApacheLogins.class.getResource(replacement) != null);
    }
}
