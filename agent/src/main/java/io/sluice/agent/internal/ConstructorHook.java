package io.sluice.agent.internal;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a rewritten {@code KafkaProducer} asks before it constructs anything: should this one run on Sluice? */
public final class ConstructorHook implements Function<@Nullable Object[], @Nullable Object> {
    /** Kept with each copy of {@code KafkaProducer}, so it does not keep an undeployed application alive. */
    private static final ClassValue<Method> SWITCHES = new ClassValue<>() {
        @Override
        protected Method computeValue(Class<?> kafkaProducer) {
            try {
                return new IsolatedLoader(kafkaProducer.getClassLoader())
                        .loadClass(IsolatedLoader.ISOLATED_PACKAGE + "ProducerSwitch")
                        .getMethod("switchProducer", Map.class, Object.class, Object.class, String.class);
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException("the agent's jar is incomplete: " + e, e);
            }
        }
    };

    public ConstructorHook() {}

    /**
     * Takes the constructor's three arguments, the class {@code KafkaProducer}, and its {@link
     * KafkaProducerShape#unknownMethod}. Returns the values of a switched producer's fields by name, or null to keep
     * Apache's producer.
     */
    @Override
    public @Nullable Object apply(@Nullable Object[] call) {
        try {
            Class<?> kafkaProducer = (Class<?>) Objects.requireNonNull(call[3]);
            String obstacle = obstacle(kafkaProducer, String.valueOf(call[4]));
            return SWITCHES.get(kafkaProducer).invoke(null, call[0], call[1], call[2], obstacle);
        } catch (InvocationTargetException e) {
            Premain.stayOff(String.valueOf(e.getCause()));
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            Premain.stayOff(e.toString());
        }
        return null;
    }

    /** Why this producer cannot be switched whatever its settings are, or null. */
    private static @Nullable String obstacle(Class<?> kafkaProducer, String unknownMethod) {
        String version = ClientsVersion.of(kafkaProducer);
        if (!ClientsVersion.isSupported(version)) {
            return "Sluice supports kafka-clients " + ClientsVersion.SUPPORTED + ", and this is " + version;
        }
        if (!unknownMethod.isEmpty()) {
            return "this KafkaProducer has a method that Sluice does not know: " + unknownMethod;
        }
        return PrivateAccess.byConstructingClasses(kafkaProducer);
    }
}
