package io.sluice.examples;

import io.sluice.producer.KafkaProducer;
import io.sluice.producer.PreparedTransaction;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.StringSerializer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.h2.tools.DeleteDbFiles;
import org.jspecify.annotations.Nullable;

/**
 * An order goes into an SQL database and into Kafka, or into neither. One process after another places an order and is
 * killed, each at a different step. The database's commit decides, and the next process finishes Kafka's side.
 */
public final class DatabaseAndKafka implements AutoCloseable {
    /** Where a process can die. In this order, the one that dies in recovery has a transaction to recover. */
    enum Step {
        SENT,
        PREPARED,
        DATABASE_COMMITTED,
        RECOVERED,
        KAFKA_COMMITTED
    }

    private final String topic;
    private final @Nullable Step fatalStep;
    private final Connection database;
    private final Producer<String, String> producer;

    private DatabaseAndKafka(String address, String topic, String folder, @Nullable Step fatalStep)
            throws SQLException {
        this.topic = topic;
        this.fatalStep = fatalStep;
        // By default H2 writes a commit to its file a little later, and a crash would lose it.
        database = DriverManager.getConnection("jdbc:h2:" + Path.of(folder, "shop") + ";WRITE_DELAY=0");
        execute("CREATE TABLE IF NOT EXISTS orders (name VARCHAR PRIMARY KEY)");
        execute("CREATE TABLE IF NOT EXISTS kafka_tokens (transactional_id VARCHAR PRIMARY KEY, token VARCHAR)");
        database.setAutoCommit(false);
        producer = KafkaProducer.builder(address)
                .transactionalId(topic)
                .build(new StringSerializer(), new StringSerializer());
    }

    /** Throws TransactionLostException if it comes later than {@code transaction.timeout.ms} after the crash. */
    private void recover() throws SQLException {
        for (String token : query("SELECT token FROM kafka_tokens")) {
            producer.commitPrepared(PreparedTransaction.parse(token)); // harmless if it is committed already
        }
        mayDie(Step.RECOVERED);
        producer.initTransactions(); // aborts a transaction whose token never reached the database
    }

    private void place(String order) throws SQLException {
        producer.beginTransaction();
        execute("INSERT INTO orders VALUES (?)", order);
        producer.send(new ProducerRecord<>(topic, order)).join();
        mayDie(Step.SENT);

        PreparedTransaction token = producer.prepareTransaction();
        execute("MERGE INTO kafka_tokens VALUES (?, ?)", token.transactionalId(), token.toString());
        mayDie(Step.PREPARED);

        database.commit();
        mayDie(Step.DATABASE_COMMITTED);

        producer.commitPrepared(token);
        mayDie(Step.KAFKA_COMMITTED);
    }

    public static void main(String[] args) throws IOException, InterruptedException, SQLException {
        if (args.length == 4) { // a doomed process: address, topic, folder, and the step to die at
            try (var shop = new DatabaseAndKafka(args[0], args[1], args[2], Step.valueOf(args[3]))) {
                shop.recover();
                shop.place(args[3]);
            }
            return;
        }
        String topic = "orders-" + System.currentTimeMillis();
        Path folder = Files.createTempDirectory("sluice-shop");
        try (var destination = Destination.of(args, topic)) {
            for (Step step : Step.values()) {
                ChildProcess.runToItsDeath(
                        DatabaseAndKafka.class, destination.address(), topic, folder.toString(), step.name());
            }
            try (var shop = new DatabaseAndKafka(destination.address(), topic, folder.toString(), null)) {
                shop.recover();
                List<String> inDatabase = shop.query("SELECT name FROM orders");
                List<String> inKafka = Topics.readAll(destination.address(), topic, "read_committed");
                for (Step step : Step.values()) {
                    System.out.printf(
                            "Killed once %s: in the database %b, in Kafka %b%n",
                            step, inDatabase.contains(step.name()), inKafka.contains(step.name()));
                }
            }
        } finally {
            DeleteDbFiles.execute(folder.toString(), "shop", true);
            Files.delete(folder);
        }
    }

    private void mayDie(Step step) {
        if (step == fatalStep) ChildProcess.die();
    }

    private void execute(String sql, String... values) throws SQLException {
        try (PreparedStatement statement = database.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) statement.setString(i + 1, values[i]);
            statement.execute();
        }
    }

    private List<String> query(String sql) throws SQLException {
        List<String> column = new ArrayList<>();
        try (Statement statement = database.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            while (rows.next()) column.add(rows.getString(1));
        }
        return column;
    }

    @Override
    public void close() throws SQLException {
        producer.close();
        database.close();
    }
}
