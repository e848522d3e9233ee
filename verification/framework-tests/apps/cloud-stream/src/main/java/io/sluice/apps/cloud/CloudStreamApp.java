package io.sluice.apps.cloud;

import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cloud.stream.function.StreamBridge;

/** Sends three values to the binding {@code orders}. */
@SpringBootApplication(proxyBeanMethods = false)
public class CloudStreamApp {
    public static void main(String[] args) {
        try (var context = SpringApplication.run(CloudStreamApp.class, args)) {
            StreamBridge bridge = context.getBean(StreamBridge.class);
            for (String value : List.of("one", "two", "three")) bridge.send("orders", value);
        }
    }
}
