package io.sluice.broker.internal.group;

import org.jspecify.annotations.Nullable;

/** Who a request says that it is from. Outside a group the id is empty and the generation is -1. */
public record MemberIdentity(String id, @Nullable String instanceId, int generation) {
    boolean isOutsider() {
        return id.isEmpty() && instanceId == null && generation < 0;
    }
}
