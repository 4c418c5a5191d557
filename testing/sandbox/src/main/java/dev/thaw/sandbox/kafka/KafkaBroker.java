package dev.thaw.sandbox.kafka;

import dev.thaw.sandbox.http.LoopbackServer;
import dev.thaw.sandbox.process.ChildMain;
import dev.thaw.sandbox.process.ServiceSettings;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.Feature;
import org.apache.kafka.server.common.MetadataVersion;

/** One Kafka node that is both broker and controller. */
public final class KafkaBroker {
    /** The optimizing compiler would take more of two cores than it gives back. */
    public static final List<String> JVM_OPTIONS = List.of("-Xmx1g", "-XX:TieredStopAtLevel=1");

    public static final String CONTROLLER_PORT = "controllerPort";

    /** The file of the keys whose OAuth tokens a secured broker takes. */
    public static final String JWKS = "jwks";

    public static final String JWKS_PORT = "jwksPort";

    /** In a strict sandbox, after a burst of 11 seconds' worth. */
    private static final double NEW_PARTITIONS_A_SECOND = 1;

    private static final String CONFIG = """
            process.roles=broker,controller
            node.id=1
            controller.listener.names=CONTROLLER
            inter.broker.listener.name=CLIENT
            listener.security.protocol.map=CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT
            auto.create.topics.enable=false

            # One node: one replica, and few partitions to create and load.
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=2
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=2
            share.coordinator.state.topic.replication.factor=1
            share.coordinator.state.topic.min.isr=1

            # Notice the dead and regroup quickly.
            group.initial.rebalance.delay.ms=0
            group.streams.initial.rebalance.delay.ms=0
            group.min.session.timeout.ms=1000
            # Longer than a session. A broker drops the markers that wait while it is fenced after a crash, and their transactions hang.
            transaction.abort.timed.out.transaction.cleanup.interval.ms=3500

            # After a crash, the broker cannot register again until its old session has run out.
            broker.session.timeout.ms=3000
            broker.heartbeat.interval.ms=500
            controller.quorum.election.timeout.ms=100

            log.retention.check.interval.ms=2000
            log.initial.task.delay.ms=2000
            log.cleaner.backoff.ms=4000
            num.network.threads=2
            num.io.threads=4
            background.threads=2
            log.cleaner.dedupe.buffer.size=16777216
            """;

    /** The sandbox's user may do anything, and so may the controller. Other users are SCRAM users, and need ACLs. */
    private static final String SECURED = """
            listener.security.protocol.map=CLIENT:SASL_SSL,CONTROLLER:PLAINTEXT
            sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512,OAUTHBEARER,AWS_MSK_IAM
            sasl.mechanism.inter.broker.protocol=PLAIN
            listener.name.client.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule \
                required username="%1$s" password="%2$s" user_%1$s="%2$s";
            listener.name.client.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
            listener.name.client.aws_msk_iam.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required;
            listener.name.client.oauthbearer.sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required;
            listener.name.client.oauthbearer.sasl.server.callback.handler.class=\
                org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler
            sasl.oauthbearer.expected.audience=kafka
            sasl.oauthbearer.expected.issuer=sandbox
            authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
            super.users=User:%1$s;User:ANONYMOUS
            """;

    private KafkaBroker() {}

    public static void main(String[] args) {
        ChildMain.run(KafkaBroker::start);
    }

    private static AutoCloseable start(ServiceSettings settings) throws Exception {
        Path data = settings.data().resolve("data");
        if (!Files.exists(data.resolve("meta.properties"))) {
            format(data);
        }
        KafkaRaftServer server = new KafkaRaftServer(KafkaConfig.fromProps(config(settings, data), false), Time.SYSTEM);
        server.startup();
        if (settings.has(ServiceSettings.STRICT)) {
            limitNewPartitions(settings);
        }
        return server::shutdown;
    }

    private static void limitNewPartitions(ServiceSettings settings) throws InterruptedException, ExecutionException {
        ClientQuotaEntity everyone = new ClientQuotaEntity(Collections.singletonMap(ClientQuotaEntity.USER, null));
        ClientQuotaAlteration.Op rate =
                new ClientQuotaAlteration.Op("controller_mutation_rate", NEW_PARTITIONS_A_SECOND);
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", settings.address()))) {
            // These make the broker's own two topics, which a cluster in use has, and which the quota would hold up.
            admin.listConsumerGroupOffsets("sandbox").all().get();
            admin.fenceProducers(List.of("sandbox")).all().get();
            admin.alterClientQuotas(List.of(new ClientQuotaAlteration(everyone, List.of(rate))))
                    .all()
                    .get();
        }
    }

    private static Properties config(ServiceSettings settings, Path data) throws IOException {
        String controller = ServiceSettings.HOST + ":" + settings.extra(CONTROLLER_PORT);
        Properties config = new Properties();
        config.load(new StringReader(CONFIG));
        config.setProperty("log.dirs", data.toString());
        config.setProperty("listeners", "CLIENT://" + settings.address() + ",CONTROLLER://" + controller);
        config.setProperty("controller.quorum.voters", "1@" + controller);
        if (settings.has(ServiceSettings.STRICT)) {
            config.setProperty("create.topic.policy.class.name", ServerlessTopicPolicy.class.getName());
        }
        if (settings.has(ServiceSettings.KEY_STORE)) {
            config.setProperty("sasl.oauthbearer.jwks.endpoint.url", serveJwks(settings));
            IamSaslServer.register(settings.user(), settings.password());
            config.load(new StringReader(SECURED.formatted(settings.user(), settings.password())));
            for (String store : List.of("ssl.keystore", "ssl.truststore")) {
                config.setProperty(store + ".location", settings.extra(ServiceSettings.KEY_STORE));
                config.setProperty(store + ".password", settings.extra(ServiceSettings.KEY_STORE_PASSWORD));
            }
        }
        return config;
    }

    /** Returns the URL. Kafka takes a file's too, but does not decode it, so a path with a space would fail. */
    private static String serveJwks(ServiceSettings settings) throws IOException {
        byte[] keys = Files.readAllBytes(Path.of(settings.extra(JWKS)));
        int port = Integer.parseInt(settings.extra(JWKS_PORT));
        LoopbackServer.start(port, exchange -> LoopbackServer.respond(exchange, 200, "application/json", keys));
        String url = "http://" + ServiceSettings.HOST + ":" + port + "/";
        System.setProperty("org.apache.kafka.sasl.oauthbearer.allowed.urls", url);
        return url;
    }

    private static void format(Path data) throws Exception {
        new Formatter()
                .setPrintStream(System.err)
                .setNodeId(1)
                .setClusterId(Uuid.randomUuid().toString())
                .setSupportedFeatures(Feature.PRODUCTION_FEATURES)
                .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                .setControllerListenerName("CONTROLLER")
                .addDirectory(data.toString())
                .setMetadataLogDirectory(data.toString())
                .run();
    }
}
