package shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.kafka.core.KafkaTemplate;

@SpringBootApplication
public class Main {
    @SuppressWarnings("unchecked")
    public static void main(String[] arguments) {
        try (var context = SpringApplication.run(Main.class, arguments)) {
            KafkaTemplate<String, String> template = context.getBean(KafkaTemplate.class);
            template.send("orders", "paid").join();
            for (Thread thread : Thread.getAllStackTraces().keySet()) System.out.println("thread " + thread.getName());
        }
    }
}
