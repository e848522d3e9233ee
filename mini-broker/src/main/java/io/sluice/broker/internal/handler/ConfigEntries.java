package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_CONFIG;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.log.TopicConfig;
import io.sluice.broker.internal.log.TopicSetting;
import org.jspecify.annotations.Nullable;

/** What the APIs that read and write topics' settings have in common. */
final class ConfigEntries {
    static final byte FROM_TOPIC = 1;
    static final byte FROM_BROKER = 4;
    static final byte FROM_DEFAULT = 5;

    private ConfigEntries() {}

    static byte sourceOf(TopicSetting setting, TopicConfig config) {
        if (config.own().containsKey(setting.key())) return FROM_TOPIC;
        return config.text(setting).equals(setting.defaultValue()) ? FROM_DEFAULT : FROM_BROKER;
    }

    static String required(String key, @Nullable String value) {
        if (value == null) throw new Refusal(INVALID_CONFIG, "The setting " + key + " needs a value");
        return value;
    }
}
