package io.sluice.agent.internal;

import java.io.IOException;
import java.io.InputStream;
import java.lang.StackWalker.StackFrame;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;

/**
 * Finds code that reaches into Apache's private fields, most of which are empty in a switched producer. It looks for a
 * field's name among a class's string constants. If that guess is wrong, the only cost is that the producer stays
 * Apache's.
 */
final class PrivateAccess {
    /** The fields that wrappers read. Other fields have names, such as "time", that any large class may hold. */
    private static final List<String> READ_BY_WRAPPERS = List.of("transactionManager", "sender", "accumulator");

    private static final ClassValue<Optional<ClassConstants>> CONSTANTS = new ClassValue<>() {
        @Override
        protected Optional<ClassConstants> computeValue(Class<?> type) {
            return read(type);
        }
    };

    private PrivateAccess() {}

    /**
     * Returns the subclasses whose constructors are running on this thread, and last the class that said {@code new}.
     * They are read from the stack, because an object has no {@code getClass} until it has called {@code super}.
     */
    static List<Class<?>> constructingClasses(Class<?> kafkaProducer) {
        List<StackFrame> stack = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(Stream::toList);
        List<Class<?>> constructing = new ArrayList<>();
        boolean belowProducer = false;
        for (StackFrame frame : stack) {
            Class<?> type = frame.getDeclaringClass();
            if (type == kafkaProducer) {
                belowProducer = true;
            } else if (belowProducer) {
                constructing.add(type);
                if (!kafkaProducer.isAssignableFrom(type)) break;
            }
        }
        return constructing;
    }

    /** Says which of these classes reaches into which field, or returns null if none does. */
    static @Nullable String find(List<Class<?>> constructing, Class<?> kafkaProducer) {
        for (Class<?> type : constructing) {
            String found = kafkaProducer.isAssignableFrom(type) ? bySubclass(type, kafkaProducer) : byCreator(type);
            if (found != null) return found;
        }
        return null;
    }

    private static @Nullable String bySubclass(Class<?> subclass, Class<?> kafkaProducer) {
        if (FlinkProducerRewriter.hasRewritten(subclass)) return null;
        ClassConstants constants = CONSTANTS.get(subclass).orElse(null);
        if (constants == null) return "the subclass " + subclass.getName() + " has no class file to check";
        if (subclass.getPackageName().equals(kafkaProducer.getPackageName())) {
            return "the subclass " + subclass.getName() + " is in Apache's package, where it can reach its internals";
        }
        for (Field field : kafkaProducer.getDeclaredFields()) {
            if (!Modifier.isStatic(field.getModifiers()) && constants.strings().contains(field.getName())) {
                return reaches(subclass, field.getName());
            }
        }
        return null;
    }

    private static @Nullable String byCreator(Class<?> creator) {
        ClassConstants constants = CONSTANTS.get(creator).orElse(null);
        if (constants == null || !constants.members().contains("getDeclaredField")) return null;
        for (String field : READ_BY_WRAPPERS) {
            if (constants.strings().contains(field)) return reaches(creator, field);
        }
        return null;
    }

    private static String reaches(Class<?> type, String field) {
        return type.getName() + " seems to reach into KafkaProducer's private field " + field;
    }

    private static Optional<ClassConstants> read(Class<?> type) {
        try (InputStream in = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            if (in == null) return Optional.empty();
            byte[] bytes = in.readAllBytes();
            bytes[6] = bytes[7] = 0; // ASM refuses newer class files than it knows, though it can read their constants
            return Optional.of(ClassConstants.of(new ClassReader(bytes)));
        } catch (IOException | RuntimeException unreadable) {
            return Optional.empty();
        }
    }
}
