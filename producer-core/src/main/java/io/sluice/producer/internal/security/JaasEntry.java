package io.sluice.producer.internal.security;

import java.util.Map;

/** One login module and its options, which may hold secrets. */
record JaasEntry(String module, Map<String, String> options) {
    @Override
    public String toString() {
        return "JaasEntry[hidden]";
    }
}
