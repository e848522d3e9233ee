package io.sluice.producer.internal.preflight;

import io.sluice.producer.ConfigException;
import io.sluice.producer.internal.config.SecuritySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.security.Mechanisms;
import io.sluice.producer.internal.security.Tls;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Lists every setting that a producer would refuse, where its constructor names only the first. It reads the files that
 * the settings name, such as key stores. It starts no thread, connects nowhere, opens no spool and creates no plug-in.
 */
public final class Refusals {
    private Refusals() {}

    /** One message for each refusal, with its cause and cure and without any secret. Empty if all is accepted. */
    public static List<String> of(Map<String, ?> given) {
        // A fault that every topic inherits is found once for each topic that has settings of its own.
        Set<String> messages = new LinkedHashSet<>();
        Settings settings = Settings.review(given, refusal -> messages.add(refusal.getMessage()));
        String protocol = settings.get(SecuritySettings.SECURITY_PROTOCOL);
        if (protocol.endsWith("SSL")) attempt(() -> new Tls(settings), messages);
        if (protocol.startsWith("SASL") && !settings.isSet(SecuritySettings.SASL_MECHANISM_CLASS)) {
            attempt(() -> Mechanisms.of(settings), messages);
        }
        return List.copyOf(messages);
    }

    private static void attempt(Runnable setUp, Set<String> messages) {
        try {
            setUp.run();
        } catch (ConfigException refusal) {
            messages.add(refusal.getMessage());
        }
    }
}
