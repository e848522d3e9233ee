package io.sluice.apps.quarkus;

import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import jakarta.inject.Inject;
import java.util.List;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;

/** Sends three values to the channel {@code orders}, and waits for each acknowledgement. */
@QuarkusMain
public class QuarkusApp implements QuarkusApplication {
    @Inject
    @Channel("orders")
    Emitter<String> orders;

    @Override
    public int run(String... args) {
        for (String value : List.of("one", "two", "three")) {
            orders.send(value).toCompletableFuture().join();
        }
        return 0;
    }
}
