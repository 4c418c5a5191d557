package dev.thaw.monitor.page;

import dev.thaw.model.control.ControlRecord;
import dev.thaw.model.control.GateLimits;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.monitor.view.LagHistory;
import dev.thaw.monitor.view.Snapshot;
import dev.thaw.monitor.view.TableView;
import dev.thaw.protocol.deadletter.HeldChanges;
import dev.thaw.protocol.deadletter.Hold;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.BridgeProgress.ForeignWrites;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.Hazards;
import dev.thaw.protocol.progress.Health;
import dev.thaw.protocol.progress.RebuildProgress;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.protocol.progress.TargetWatch;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.reconcile.gate.Ledger;
import dev.thaw.reconcile.gate.TableStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A table's evidence with no server behind it, on a clock that the test owns. */
public final class StagedTable {
    public static final GateLimits LIMITS =
            new GateLimits(Duration.ofSeconds(60), Duration.ofSeconds(30), Duration.ofMinutes(1));
    private static final Instant START = Instant.parse("2025-03-01T10:00:00Z");
    private static final long FIRST_MINUTE = START.getEpochSecond() / 60 - 150;

    private final Table table;
    private final Map<RoleName, String> problems = new EnumMap<>(RoleName.class);
    private Instant now = START;
    private TableControl control;
    private Ledger ledger = Ledger.EMPTY;
    private LagHistory history = LagHistory.EMPTY;
    private Checkpoint checkpoint;
    private long rows;
    private ForeignWrites foreignWrites = ForeignWrites.NONE;
    private String targetMark = "as compared";
    private List<String> hazards = List.of();
    private List<HeldChanges> held = List.of();
    private BridgeProgress.Window snapshot;
    private Set<RoleName> starting;
    private RelayProgress relay;
    private RebuildProgress rebuild;

    /** A table whose backfill has yet to take its snapshot. */
    public StagedTable(String name, Writers writers) {
        TableConfig config = TableConfig.of(
                        SourceName.parse("NYC_TAXI_DB.ANALYTICS." + name),
                        TargetName.parse("analytics." + name.toLowerCase(Locale.ROOT)),
                        writers,
                        List.of("ID"),
                        Map.of("FARE", TableConfig.ColumnConfig.named("fare_usd")))
                .sortedBy(List.of(), "PICKUP");
        List<CatalogColumn> columns = List.of(
                CatalogColumn.of("ID", "VARCHAR", false),
                CatalogColumn.of("PICKUP", "TIMESTAMP_NTZ(3)", false),
                CatalogColumn.of("FARE", "NUMBER(10,2)", true));
        table = new Definition(config, columns).table(2, null, false, Column::targetType);
        control = TableControl.of(new ControlRecord.Defined(table, 1, Map.of(), signature()));
    }

    /** A table with live writers and an open gate. */
    public static StagedTable live(String name) {
        return new StagedTable(name, Writers.KAFKA).proven(150);
    }

    public static StagedTable mirrored(String name) {
        return new StagedTable(name, Writers.SNOWFLAKE).proven(1);
    }

    public static Snapshot snapshot(StagedTable... tables) {
        List<TableView> views = Stream.of(tables).map(StagedTable::view).toList();
        return Snapshot.of("taxi", LIMITS, views, Duration.ZERO, null);
    }

    /** Ends the backfill, and compares everything until parity is stable. Some minutes are counted on the way. */
    private StagedTable proven(int minutes) {
        moveTo(Phase.DUAL_WRITE);
        read(
                LongStream.range(FIRST_MINUTE, FIRST_MINUTE + minutes)
                        .mapToObj(minute -> new ParityEvent.Count(minute, 90L, 90))
                        .toList(),
                List.of());
        return writeFor(Duration.ofMinutes(2));
    }

    public StagedTable moveTo(Phase phase) {
        control = control.apply(
                control.revision() + 1,
                new ControlRecord.Transition(table.target(), control.revision(), phase, List.of(), null, signature()));
        return this;
    }

    /** Ten rows a second reach ClickHouse, and are proven equal. */
    public StagedTable writeFor(Duration duration) {
        for (Instant end = now.plus(duration); now.isBefore(end); ) {
            now = now.plusSeconds(5);
            rows += 50;
            read(List.of(), List.of());
            history = history.plus(now, 4.0, rows);
        }
        return this;
    }

    /** Time passes with no reading, though every role keeps up its heartbeat. */
    public StagedTable stall(Duration duration) {
        now = now.plus(duration);
        return this;
    }

    public StagedTable waiting(RoleName role, String problem) {
        problems.put(role, problem);
        return this;
    }

    /** No role has a heartbeat, and the process that shows the table has just started these. */
    public StagedTable start(RoleName... roles) {
        starting = Set.of(roles);
        return this;
    }

    public StagedTable writeInSnowflake() {
        foreignWrites = new ForeignWrites(1, now, "7");
        return this;
    }

    public StagedTable relaying(long lag) {
        RelayProgress before = RelayProgress.before("trips", "id");
        relay = before.readTo(Map.of(0, rows), rows, lag, before.layout());
        return this;
    }

    public StagedTable rebuilding(long copied) {
        rebuild = new RebuildProgress(RebuildProgress.Stage.COPYING, copied, rows, now, null);
        return this;
    }

    public StagedTable tamper() {
        targetMark = "changed";
        return this;
    }

    public StagedTable endanger(String hazard) {
        hazards = List.of(hazard);
        return this;
    }

    /** Snowflake is changed after the cutover. */
    public StagedTable hold(Hold.Extent extent, long deleted, String cause) {
        Hold.Counts counts = new Hold.Counts(0, 0, deleted);
        Hold hold = new Hold(control.lastCutover(), checkpoint, checkpoint.number(), extent, counts, cause, "");
        held = List.of(new HeldChanges(0, hold, ""));
        return this;
    }

    /** A reading finds a changed fare in the minute at this place of the strip. */
    public StagedTable differ(int place, String key) {
        long minute = FIRST_MINUTE + place;
        Difference.Cell fare = new Difference.Cell("FARE", "13.68", "13.69");
        Difference row = new Difference(Difference.Kind.CHANGED, key, minute, List.of(fare), null);
        read(List.of(), List.of(new ParityEvent.Finding(minute, 1, List.of(row), true)));
        return this;
    }

    /** A reading finds so many rows of one minute wrong, with this one as their example. */
    public StagedTable differ(long count, Difference example) {
        read(List.of(), List.of(new ParityEvent.Finding(example.minute(), count, List.of(example), true)));
        return this;
    }

    /** The bridge has shipped so many rows of a snapshot whose size nobody knows, as with a view. */
    public StagedTable copyWithNoEstimate(long count) {
        rows = count;
        snapshot = new BridgeProgress.Window(new Checkpoint(1, moment(START), 0), count, 0, false, START);
        return this;
    }

    /** One more live record arrives for the minute at this place of the strip. */
    public StagedTable arrive(int place) {
        ledger = ledger.apply(
                new ParityEvent.Tally(Positions.of(1, 0), now, Map.of(FIRST_MINUTE + place, 1L)), LIMITS.maxLag());
        return this;
    }

    private void read(List<ParityEvent.Count> counts, List<ParityEvent.Finding> found) {
        checkpoint = new Checkpoint(checkpoint == null ? 1 : checkpoint.number() + 1, moment(now), 0);
        ledger = ledger.apply(
                new ParityEvent.Reading(
                        new ParityEvent.Start(ledger.readings(), targetMark),
                        checkpoint,
                        checkpoint.positions(),
                        Minutes.ALL,
                        counts,
                        found,
                        found.size(),
                        null),
                LIMITS.maxLag());
    }

    public TableView view() {
        Map<RoleName, Health> health = new EnumMap<>(RoleName.class);
        for (RoleName role : RoleName.values()) {
            health.put(role, new Health("", now, now, starting != null, problems.get(role)));
        }
        BridgeProgress bridge = checkpoint == null
                ? new BridgeProgress(
                        null, null, snapshot, 0, 0, null, rows, 0, -1, foreignWrites, null, List.of(), null)
                : new BridgeProgress(
                        moment(START),
                        checkpoint,
                        null,
                        0,
                        0,
                        0L,
                        0,
                        held.size(),
                        -1,
                        foreignWrites,
                        null,
                        List.of(),
                        null);
        ClickHouseProgress.SinkOffsets place = ClickHouseProgress.start(2).applied();
        ClickHouseProgress sink = new ClickHouseProgress(place, place, null, rows, 0);
        Evidence evidence = new Evidence(
                        now,
                        control,
                        new Evidence.Progress(
                                bridge,
                                Optional.of(sink),
                                Optional.empty(),
                                Optional.empty(),
                                Optional.ofNullable(relay),
                                Optional.ofNullable(rebuild)),
                        ledger,
                        health,
                        Map.of(),
                        Optional.of(new TargetWatch(targetMark, "Someone ran a mutation on the target.", 1, now, null)),
                        Optional.of(new Hazards(now, hazards, List.of())),
                        Optional.empty(),
                        held,
                        Optional.empty())
                .whileStarting(starting == null ? Set.of() : starting);
        return TableView.of(evidence, TableStatus.of(evidence, LIMITS), history, List.of());
    }

    private static SourceOffset moment(Instant time) {
        return new SourceOffset(time, Positions.start(2), "");
    }

    private ControlRecord.Signature signature() {
        return new ControlRecord.Signature("operator", now);
    }
}
