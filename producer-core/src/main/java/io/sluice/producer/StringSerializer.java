package io.sluice.producer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes text as UTF-8, or in the character set named by {@code key.serializer.encoding}, {@code
 * value.serializer.encoding} or, failing those, {@code serializer.encoding}.
 */
public class StringSerializer implements Serializer<String> {
    private Charset charset = UTF_8;

    public StringSerializer() {}

    @Override
    public void configure(Map<String, ?> configs, boolean isKey) {
        String specific = isKey ? "key.serializer.encoding" : "value.serializer.encoding";
        String setting = configs.get(specific) != null ? specific : "serializer.encoding";
        if (configs.get(setting) instanceof String name) {
            try {
                charset = Charset.forName(name.strip());
            } catch (IllegalArgumentException e) {
                throw new ConfigException(setting, name, "name a character set that this JVM has, such as UTF-8");
            }
        }
    }

    @Override
    public byte @Nullable [] serialize(String topic, @Nullable String data) {
        return data == null ? null : data.getBytes(charset);
    }
}
