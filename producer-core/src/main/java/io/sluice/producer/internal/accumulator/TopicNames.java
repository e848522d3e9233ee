package io.sluice.producer.internal.accumulator;

import io.sluice.producer.Reason;

/** Kafka's rule for topic names, checked here so that a bad one fails at once and never reaches a request. */
final class TopicNames {
    private static final int MAX_LENGTH = 249;

    private TopicNames() {}

    static void check(String name) throws Refusal {
        boolean legal = !name.isEmpty() && name.length() <= MAX_LENGTH && !name.equals(".") && !name.equals("..");
        for (int i = 0; legal && i < name.length(); i++) {
            char c = name.charAt(i);
            legal = (c < 128 && Character.isLetterOrDigit(c)) || c == '.' || c == '_' || c == '-';
        }
        if (!legal) {
            throw new Refusal(
                    Reason.INVALID_TOPIC,
                    "a topic's name is 1 to " + MAX_LENGTH
                            + " of the characters a-z, A-Z, 0-9, '.', '_' and '-', and is not '.' or '..'");
        }
    }
}
