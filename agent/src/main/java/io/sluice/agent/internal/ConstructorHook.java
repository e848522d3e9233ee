package io.sluice.agent.internal;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A rewritten {@code KafkaProducer} calls this before it constructs anything, to learn whether it runs on Sluice. */
public final class ConstructorHook implements Function<@Nullable Object[], @Nullable Object> {
    static final String RELEASE =
            String.valueOf(ConstructorHook.class.getPackage().getImplementationVersion());

    /** Kept with each copy of {@code KafkaProducer}, so it does not keep an undeployed application alive. */
    private static final ClassValue<AtomicReference<Method>> SWITCHES = new ClassValue<>() {
        @Override
        protected AtomicReference<Method> computeValue(Class<?> kafkaProducer) {
            return new AtomicReference<>();
        }
    };

    private static volatile AgentOptions options = AgentOptions.read(null, new Properties(), Map.of());

    public ConstructorHook() {}

    /** If the agent is named twice, options that were given are not undone by the mention that gives none. */
    static void use(AgentOptions given) {
        if (given.hasArguments() || !options.hasArguments()) options = given;
    }

    /**
     * Takes the constructor's three arguments, the class {@code KafkaProducer}, its {@link
     * KafkaProducerShape#unknownMethod} and its {@link Relocation}. Returns the values of a switched producer's fields by
     * name, or an exception for the constructor to throw, or null to keep Apache's producer.
     */
    @Override
    public @Nullable Object apply(@Nullable Object[] call) {
        if (!(call[0] instanceof Map<?, ?> settings)) return null; // Apache's constructor is about to throw
        Class<?> kafkaProducer = (Class<?>) Objects.requireNonNull(call[3]);
        Relocation relocation = Relocation.decode(String.valueOf(call[5]));
        Ruling ruling = rule(settings, kafkaProducer, String.valueOf(call[4]), relocation);
        Throwable failure;
        try {
            return switchOf(kafkaProducer, relocation).invoke(null, settings, call[1], call[2], ruling);
        } catch (InvocationTargetException e) {
            if (ruling.forbidsFallback() && e.getCause() instanceof RuntimeException refusal) return refusal;
            failure = e.getCause();
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            failure = e;
        }
        if (ruling.forbidsFallback()) {
            return new IllegalStateException(
                    "spool.dir asks for a spool, but Sluice's agent failed: " + failure, failure);
        }
        Premain.stayOff(String.valueOf(failure));
        return null;
    }

    private static Ruling rule(
            Map<?, ?> settings, Class<?> kafkaProducer, String unknownMethod, Relocation relocation) {
        String spool = spoolDirectoryOf(settings);
        String enabled = textOf(settings, Ruling.ENABLED, "true");
        String exclusion = enabled.equalsIgnoreCase("false")
                ? Ruling.ENABLED + " is false"
                : options.exclusionOf(clientIdOf(settings));

        boolean forFlink = false;
        String obstacle;
        try {
            List<Class<?>> constructing = PrivateAccess.constructingClasses(kafkaProducer);
            forFlink = constructing.stream().anyMatch(FlinkProducerRewriter::hasRewritten);
            obstacle = ClientsVersion.obstacle(kafkaProducer, relocation);
            if (obstacle == null) obstacle = PrivateAccess.find(constructing, kafkaProducer);
        } catch (RuntimeException | LinkageError e) {
            obstacle = "the classes that construct it cannot be checked: " + e;
        }
        if (!options.problems().isEmpty()) {
            obstacle = String.join("; ", options.problems());
        } else if (!enabled.equalsIgnoreCase("true") && !enabled.equalsIgnoreCase("false")) {
            obstacle = Ruling.ENABLED + " is " + enabled + "; give true or false";
        } else if (obstacle == null && !unknownMethod.isEmpty()) {
            obstacle = "this KafkaProducer has a method that Sluice does not know: " + unknownMethod;
        }
        return new Ruling(RELEASE, options.isReportOnly(), exclusion, obstacle, spool, forFlink);
    }

    /** Sluice reads the names of its settings in any case, and with stray spaces. */
    private static @Nullable String spoolDirectoryOf(Map<?, ?> settings) {
        for (Map.Entry<?, ?> setting : settings.entrySet()) {
            if (!String.valueOf(setting.getKey()).strip().equalsIgnoreCase("spool.dir")) continue;
            String directory = Objects.toString(setting.getValue(), "").strip();
            if (!directory.isEmpty()) return directory;
        }
        return null;
    }

    /** Both clients name a producer that has no {@code client.id} in this way, and add a number if it ends there. */
    private static String clientIdOf(Map<?, ?> settings) {
        String given = textOf(settings, "client.id", "");
        return given.isEmpty() ? "producer-" + textOf(settings, "transactional.id", "") : given;
    }

    private static String textOf(Map<?, ?> settings, String name, String fallback) {
        return Objects.toString(settings.get(name), fallback).strip();
    }

    private static Method switchOf(Class<?> kafkaProducer, Relocation relocation) throws ReflectiveOperationException {
        AtomicReference<Method> known = SWITCHES.get(kafkaProducer);
        if (known.get() == null) {
            Method method = new IsolatedLoader(kafkaProducer.getClassLoader(), relocation)
                    .loadClass(IsolatedLoader.ISOLATED_PACKAGE + "ProducerSwitch")
                    .getMethod("switchProducer", Map.class, Object.class, Object.class, Ruling.class);
            known.compareAndSet(null, method);
        }
        return Objects.requireNonNull(known.get());
    }
}
