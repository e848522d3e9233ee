package io.sluice.producer.internal.config;

import io.sluice.producer.ConfigException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills in <code>${alias:...}</code> for the aliases that {@code config.providers} declares. Others stay as text. */
public final class Placeholders {
    /** An alias and, if a brace closes it, a reference. Compiled at need, because most producers have no providers. */
    private static final String PLACEHOLDER = "\\$\\{([^${}:]++):(?:([^{}]*+)})?";

    private final Map<String, ValueProvider> providers = new HashMap<>();

    /** A provider that cannot be used is added to the refusals, and its placeholders stay as text. */
    public Placeholders(Map<String, ?> given, List<ConfigException> refusals) {
        Map<String, Object> declarations = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (Map.Entry<String, ?> entry : given.entrySet()) {
            if (entry.getKey() != null) declarations.put(entry.getKey().strip(), entry.getValue());
        }
        try {
            for (String alias : ValueProvider.listOf(declarations, "config.providers")) {
                declare(alias, declarations, refusals);
            }
        } catch (ConfigException notAList) {
            refusals.add(notAList);
        }
    }

    private void declare(String alias, Map<String, Object> declarations, List<ConfigException> refusals) {
        try {
            providers.put(alias, new ValueProvider(alias, declarations));
        } catch (ConfigException refusal) {
            refusals.add(refusal);
        }
    }

    /** What a provider supplies is taken as it is, and not searched for more placeholders. */
    public Object fill(String key, Object value) {
        if (providers.isEmpty() || !(value instanceof String text) || !text.contains("${")) return value;
        return Pattern.compile(PLACEHOLDER).matcher(text).replaceAll(match -> {
            ValueProvider provider = providers.get(match.group(1));
            if (provider == null) return Matcher.quoteReplacement(match.group());
            try {
                if (match.group(2) == null) {
                    throw new ConfigException("its } is missing, or it holds another placeholder");
                }
                return Matcher.quoteReplacement(provider.lookUp(match.group(2)));
            } catch (ConfigException e) {
                throw new ConfigException(
                        "Cannot fill in %s for %s: %s"
                                .formatted(Printable.of(match.group()), Printable.of(key), e.getMessage()),
                        e);
            }
        });
    }
}
