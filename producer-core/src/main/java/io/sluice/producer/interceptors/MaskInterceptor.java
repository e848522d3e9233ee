package io.sluice.producer.interceptors;

import io.sluice.producer.ConfigException;
import io.sluice.producer.ProducerInterceptor;
import io.sluice.producer.ProducerRecord;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * Replaces every match of a pattern in text values. Keys and headers are left alone. A value that is not a {@code
 * String} cannot be checked, so its record fails.
 *
 * @param <K> the key's type
 */
public final class MaskInterceptor<K> implements ProducerInterceptor<K, String> {
    /** The setting that holds the regular expression to hide. It is required. */
    public static final String PATTERN_CONFIG = "sluice.interceptor.mask.pattern";

    /** The setting that holds the text to put in its place, taken literally. The default is {@code ***}. */
    public static final String REPLACEMENT_CONFIG = "sluice.interceptor.mask.replacement";

    private @Nullable TransformInterceptor<K, String> masking;

    /** For {@code interceptor.classes}: the pattern comes from {@link #PATTERN_CONFIG}. */
    public MaskInterceptor() {}

    /** The replacement is taken literally. */
    public MaskInterceptor(Pattern pattern, String replacement) {
        masking = masking(pattern, replacement);
    }

    @Override
    public void configure(Map<String, ?> configs) {
        Object pattern = configs.get(PATTERN_CONFIG);
        // A stray space at the end of a line must not stop the pattern from matching.
        String regex = pattern == null ? "" : pattern.toString().strip();
        if (regex.isEmpty()) {
            throw new ConfigException("MaskInterceptor needs " + PATTERN_CONFIG + ", a regular expression to hide");
        }
        Object replacement = configs.get(REPLACEMENT_CONFIG);
        try {
            masking = masking(
                    Pattern.compile(regex),
                    replacement == null ? "***" : replacement.toString().strip());
        } catch (PatternSyntaxException e) {
            throw new ConfigException(PATTERN_CONFIG, regex, "it is not a regular expression: " + e.getDescription());
        }
    }

    @Override
    public ProducerRecord<K, String> onSend(ProducerRecord<K, String> record) {
        if (masking == null) {
            throw new IllegalStateException("MaskInterceptor has no pattern; give one to its constructor");
        }
        return masking.onSend(record);
    }

    private static <K> TransformInterceptor<K, String> masking(Pattern pattern, String replacement) {
        String literal = Matcher.quoteReplacement(replacement);
        return new TransformInterceptor<>(value -> pattern.matcher(value).replaceAll(literal));
    }
}
