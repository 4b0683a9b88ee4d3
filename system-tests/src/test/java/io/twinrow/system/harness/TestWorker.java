package io.twinrow.system.harness;

import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import io.twinrow.cli.cluster.Broker;
import io.twinrow.cli.cluster.Jvm;
import io.twinrow.cli.cluster.Worker;
import io.twinrow.cli.rest.ConnectClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** A Connect worker in a process of its own, with Kafka's JsonConverter at its defaults. */
public final class TestWorker implements AutoCloseable {
    private final Worker worker;

    private TestWorker(Worker worker) {
        this.worker = worker;
    }

    public static Builder builder() {
        return new Builder();
    }

    public ConnectClient rest() {
        return worker.rest();
    }

    public Broker broker() {
        return worker.broker();
    }

    /** Starts it again, after {@link #kill} or {@link #stop}. */
    public void start() {
        worker.start();
    }

    public void stop() {
        worker.process().stop();
    }

    /** As {@code kill -9}. */
    public void kill() {
        worker.process().kill();
    }

    /** Freezes the process, as {@code kill -STOP}. */
    public void freeze() {
        signal("STOP");
    }

    public void thaw() {
        signal("CONT");
    }

    public boolean isAlive() {
        return worker.process().isAlive();
    }

    public long pid() {
        return worker.process().pid();
    }

    /** The lines that a connector's tasks have logged. */
    public Stream<String> logOf(Connector connector) {
        return log().lines().filter(line -> line.contains("[" + connector.name() + "|"));
    }

    /** Each copy that a source has begun, from its table's name on. A task that replays the log tells of one again. */
    public Stream<String> copiesBegunBy(Connector source) {
        return logOf(source)
                .filter(line -> line.contains(": copying ("))
                .map(line -> line.substring(line.indexOf("public.")));
    }

    /** All that it has logged. */
    public String log() {
        try {
            return new String(Files.readAllBytes(worker.process().log()), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The attributes of each MBean whose name matches the pattern, by that name. */
    @SuppressWarnings("BanJNDI") // The address is that of our own child process.
    public Map<String, Map<String, Object>> mbeans(String pattern) {
        try (JMXConnector jmx = JMXConnectorFactory.connect(jmxAddress())) {
            MBeanServerConnection server = jmx.getMBeanServerConnection();
            Map<String, Map<String, Object>> beans = new TreeMap<>();
            for (ObjectName name : server.queryNames(new ObjectName(pattern), null)) {
                Map<String, Object> values = new TreeMap<>();
                for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                    values.put(attribute.getName(), server.getAttribute(name, attribute.getName()));
                }
                beans.put(name.toString(), values);
            }
            return beans;
        } catch (IOException | JMException | AttachNotSupportedException e) {
            throw new IllegalStateException(e);
        }
    }

    @SuppressWarnings("BanJNDI") // The address is that of our own child process.
    public void collectGarbage() {
        try (JMXConnector jmx = JMXConnectorFactory.connect(jmxAddress())) {
            jmx.getMBeanServerConnection().invoke(new ObjectName("java.lang:type=Memory"), "gc", null, null);
        } catch (IOException | JMException | AttachNotSupportedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        kill();
    }

    private JMXServiceURL jmxAddress() throws IOException, AttachNotSupportedException {
        VirtualMachine vm = VirtualMachine.attach(Long.toString(worker.process().pid()));
        try {
            return new JMXServiceURL(vm.startLocalManagementAgent());
        } finally {
            vm.detach();
        }
    }

    private void signal(String signal) {
        try {
            String command = "kill -" + signal + " " + worker.process().pid();
            if (new ProcessBuilder("sh", "-c", command).start().onExit().join().exitValue() != 0) {
                throw new IllegalStateException(command + " failed");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** By default a worker is alone in its group, on the shared broker, with all the built archives. */
    public static final class Builder {
        private final Map<String, String> settings = new HashMap<>(Map.of("offset.flush.interval.ms", "500"));
        private String name = Cluster.uniqueName("worker");
        /** No result may depend on the zone or the locale, so both are odd. */
        private Jvm jvm = Cluster.cheapJvm()
                .with("-Xmx512m", "-Djava.rmi.server.hostname=127.0.0.1")
                .with("-Duser.timezone=Pacific/Chatham", "-Duser.language=tr", "-Duser.country=TR");

        private Broker broker;
        private Path pluginPath;

        private Builder() {}

        /** Names the log file. */
        public Builder named(String name) {
            this.name = name;
            return this;
        }

        public Builder heap(String size) {
            return flags("-Xmx" + size);
        }

        public Builder flags(String... flags) {
            jvm = jvm.with(flags);
            return this;
        }

        /** Replaces the class path and all flags, as for another version of Connect or for a benchmark. */
        public Builder jvm(Jvm jvm) {
            this.jvm = jvm;
            return this;
        }

        /** A worker property. Two workers with one {@code group.id} share their connectors. */
        public Builder set(String property, String value) {
            settings.put(property, value);
            return this;
        }

        public Builder broker(Broker broker) {
            this.broker = broker;
            return this;
        }

        public Builder pluginPath(Path pluginPath) {
            this.pluginPath = pluginPath;
            return this;
        }

        public TestWorker start() {
            Map<String, String> all = new HashMap<>(settings);
            all.putIfAbsent("group.id", name);
            Worker worker = new Worker(
                    broker == null ? Cluster.broker() : broker,
                    pluginPath == null ? Cluster.pluginPath() : pluginPath,
                    Cluster.log(name),
                    jvm,
                    all);
            worker.start();
            return new TestWorker(worker);
        }
    }
}
