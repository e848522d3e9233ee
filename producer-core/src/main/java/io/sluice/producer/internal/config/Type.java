package io.sluice.producer.internal.config;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a setting accepts. Text arrives stripped, and empty text counts as not set unless a type says otherwise.
 *
 * <p>Types are classes rather than lambdas, and describe themselves only on demand, to keep a new JVM's start short.
 *
 * @param <T> the type of the parsed value
 */
abstract class Type<T> {
    static final Type<String> TEXT = new Text(false, false);
    /** Text where empty differs from not set. */
    static final Type<String> TEXT_OR_EMPTY = new Text(false, true);
    /** Text that no message may show. */
    static final Type<String> SECRET = new Text(true, false);

    static final Type<Boolean> BOOLEAN = choice(List.of("true", "false"), List.of(true, false));
    static final Type<List<String>> LIST = new ListOf<>(TEXT);
    /** A class's name, a class or a ready-made object: see {@link Plugins#instantiate}. */
    static final Type<Object> PLUGIN = new Plugin();

    static final Type<List<Object>> PLUGINS = new ListOf<>(PLUGIN);
    static final Type<Long> MILLIS = longAtLeast(0);
    /** Where Apache's client checks no range, and so runs with a negative number. */
    static final Type<Long> MILLIS_OR_NEGATIVE = new Whole<>(Long.MIN_VALUE, Long.MAX_VALUE) {
        @Override
        @Nullable
        Long parse(Object given) {
            long millis = parseInRange(given);
            return millis < 0 ? null : millis;
        }

        @Override
        String allowed() {
            return "a whole number from 0 up; a negative one counts as unset";
        }
    };

    /** Returns null for "not set", and throws {@link IllegalArgumentException} for anything it does not accept. */
    abstract @Nullable T parse(Object given);

    /** Completes the sentence "expected ...". */
    abstract String allowed();

    boolean isSecret() {
        return false;
    }

    boolean acceptsEmpty() {
        return false;
    }

    static Type<Integer> intAtLeast(int min) {
        return intBetween(min, Integer.MAX_VALUE);
    }

    static Type<Integer> intBetween(int min, int max) {
        return new Whole<>(min, max) {
            @Override
            Integer parse(Object given) {
                return (int) parseInRange(given);
            }
        };
    }

    static Type<Long> longAtLeast(long min) {
        return new Whole<>(min, Long.MAX_VALUE) {
            @Override
            Long parse(Object given) {
                return parseInRange(given);
            }
        };
    }

    static Type<Double> doubleBetween(double min, double max) {
        return new Type<>() {
            @Override
            Double parse(Object given) {
                double number = Double.parseDouble(given.toString());
                require(number >= min && number <= max);
                return number;
            }

            @Override
            String allowed() {
                return "a number from " + min + " to " + max;
            }
        };
    }

    /** One of these words, in any letter case. The parsed value is spelt as it is here. */
    static Type<String> oneOf(String... words) {
        return choice(List.of(words), List.of(words));
    }

    /** One of these words, in any letter case, standing for the value at the same index. */
    static <T> Type<T> choice(List<String> words, List<T> values) {
        return new Type<>() {
            @Override
            T parse(Object given) {
                for (int i = 0; i < words.size(); i++) {
                    if (words.get(i).equalsIgnoreCase(given.toString())) return values.get(i);
                }
                throw new IllegalArgumentException();
            }

            @Override
            String allowed() {
                int last = words.size() - 1;
                return last == 0 ? words.get(0) : String.join(", ", words.subList(0, last)) + " or " + words.get(last);
            }
        };
    }

    static void require(boolean acceptable) {
        if (!acceptable) throw new IllegalArgumentException();
    }

    private abstract static class Whole<T> extends Type<T> {
        private final long min;
        private final long max;

        Whole(long min, long max) {
            this.min = min;
            this.max = max;
        }

        long parseInRange(Object given) {
            // Readers of YAML and JSON may hand over 5.0 for 5.
            long number = given instanceof Double real && real == Math.rint(real)
                    ? real.longValue()
                    : Long.parseLong(given.toString());
            require(number >= min && number <= max);
            return number;
        }

        @Override
        String allowed() {
            if (min == Long.MIN_VALUE || min == Integer.MIN_VALUE) return "a whole number";
            return "a whole number from " + min + (max == Long.MAX_VALUE ? " up" : " to " + max);
        }
    }

    private static final class Text extends Type<String> {
        private final boolean secret;
        private final boolean acceptsEmpty;

        Text(boolean secret, boolean acceptsEmpty) {
            this.secret = secret;
            this.acceptsEmpty = acceptsEmpty;
        }

        @Override
        String parse(Object given) {
            if (given instanceof char[] characters) return new String(characters);
            require(given instanceof CharSequence
                    || given instanceof Number
                    || given instanceof Path
                    || given instanceof File);
            return given.toString();
        }

        @Override
        String allowed() {
            return secret ? "secret text" : "text";
        }

        @Override
        boolean isSecret() {
            return secret;
        }

        @Override
        boolean acceptsEmpty() {
            return acceptsEmpty;
        }
    }

    private static final class Plugin extends Type<Object> {
        @Override
        Object parse(Object given) {
            return given;
        }

        @Override
        String allowed() {
            return "a class or an instance";
        }
    }

    private static final class ListOf<E> extends Type<List<E>> {
        private final Type<E> element;

        ListOf(Type<E> element) {
            this.element = element;
        }

        @Override
        List<E> parse(Object given) {
            Collection<?> items = given instanceof Collection<?> collection
                    ? collection
                    : given instanceof String text ? Arrays.asList(text.split(",", -1)) : List.of(given);
            List<E> parsed = new ArrayList<>();
            for (Object item : items) {
                require(item != null);
                Object stripped = item instanceof String text ? text.strip() : item;
                if (!"".equals(stripped)) parsed.add(element.parse(stripped));
            }
            return List.copyOf(parsed);
        }

        @Override
        String allowed() {
            return "a list, each item " + element.allowed();
        }

        @Override
        boolean acceptsEmpty() {
            return true;
        }
    }
}
