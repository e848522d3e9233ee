package io.sluice.broker.junit;

import static java.util.Objects.requireNonNull;

import io.sluice.broker.MiniBroker;
import io.sluice.broker.MiniBrokerBuilder;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Hands a running {@link MiniBroker} to each parameter of that type, and closes it afterwards.
 *
 * <pre>
 * &#64;ExtendWith(MiniBrokerExtension.class)
 * class OrdersTest {
 *     &#64;Test
 *     void publishes(MiniBroker broker) {
 *         new Shop(broker.bootstrapServers()).order("tea");
 *         assertEquals("tea", broker.awaitRecords("orders", 1).get(0).valueText());
 *     }
 * }
 * </pre>
 *
 * <p>Each test gets a cluster of its own, which its {@code @BeforeEach} and {@code @AfterEach} methods share. A cluster
 * that a {@code @BeforeAll} method or a constructor asks for serves the whole class instead.
 */
public final class MiniBrokerExtension implements ParameterResolver {
    private final MiniBrokerBuilder builder;

    /** Starts clusters of one node. */
    public MiniBrokerExtension() {
        this(MiniBroker.builder());
    }

    /** Starts clusters as the builder says. Use it in a {@code @RegisterExtension} field. */
    public MiniBrokerExtension(MiniBrokerBuilder builder) {
        this.builder = requireNonNull(builder, "builder");
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == MiniBroker.class;
    }

    @Override
    public MiniBroker resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return context.getStore(ExtensionContext.Namespace.create(MiniBrokerExtension.class))
                .getOrComputeIfAbsent(Running.class, key -> new Running(builder.start()), Running.class)
                .broker;
    }

    @SuppressWarnings("deprecation") // JUnit before 5.13 closes only a CloseableResource
    private record Running(MiniBroker broker) implements AutoCloseable, ExtensionContext.Store.CloseableResource {
        @Override
        public void close() {
            broker.close();
        }
    }
}
