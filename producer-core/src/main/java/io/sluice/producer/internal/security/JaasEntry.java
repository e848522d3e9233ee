package io.sluice.producer.internal.security;

import java.util.Map;

/** One login module and its options, which may hold secrets. */
record JaasEntry(String module, Map<String, String> options) {
    /** Modules are known by this, because shaded copies of Apache's client put a prefix on the package. */
    String simpleName() {
        return module.substring(module.lastIndexOf('.') + 1);
    }

    @Override
    public String toString() {
        return "JaasEntry[hidden]";
    }
}
