package io.twinrow.postgres.capture;

import io.twinrow.postgres.catalog.Catalog;
import io.twinrow.postgres.copy.Copies;
import io.twinrow.postgres.copy.Line;
import io.twinrow.postgres.pgoutput.Message;
import io.twinrow.postgres.server.Lineage;
import io.twinrow.postgres.server.PostgresSourceConfig;
import io.twinrow.postgres.server.Publication;
import io.twinrow.postgres.server.Session;
import io.twinrow.postgres.server.Slot;
import io.twinrow.postgres.server.SlotStream;
import io.twinrow.postgres.state.Comment;
import io.twinrow.postgres.state.Journal;
import io.twinrow.postgres.state.Outlet;
import io.twinrow.postgres.state.Place;
import io.twinrow.postgres.tracking.Tracking;
import io.twinrow.postgres.tracking.VersionedStream;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A streaming source's two connections, and all that lives no longer than they do. */
final class Link implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Link.class);

    /** The server needs a moment to notice that the slot's last reader has gone. */
    private static final Duration READER_EXIT = Duration.ofSeconds(2);

    private final PostgresSourceConfig config;
    private final Place place;
    private final Line line;
    private final SlotStream stream;
    private final VersionedStream messages;
    private final Publisher publisher;
    private final Watch watch;
    private final Roster roster;
    private final Herald herald;
    private final ChangeReader reader;

    /** What outlives a link, besides the outlet. */
    record Lasting(Copies copies, Partitions partitions, BooleanSupplier caughtUp, BooleanSupplier offsetIsCurrent) {}

    private Link(Outlet outlet, Lasting lasting, Session session, SlotStream stream, Comment comment)
            throws SQLException {
        config = outlet.config();
        place = outlet.place();
        this.stream = stream;
        // Just long enough for ALTER PUBLICATION to displace autovacuum. Its lock blocks no write.
        session.execute("SET lock_timeout = '1500ms'");
        var catalog = new Catalog(session, config);
        var tracking = new Tracking(session, config);
        line = new Line(session, catalog, new Journal(session, outlet));
        publisher = new Publisher(config, session, place, comment, lasting.offsetIsCurrent());
        watch = new Watch(outlet, session, catalog, lasting.partitions());
        messages = new VersionedStream(stream, tracking);
        roster = new Roster(outlet, line, publisher, watch, tracking, lasting.copies());
        herald = new Herald(outlet, line.journal());
        reader = new ChangeReader(
                outlet,
                new Routes(outlet, session, catalog, watch),
                messages,
                lasting.copies(),
                lasting.partitions(),
                line.journal(),
                new Entries(outlet, lasting.copies(), lasting.partitions(), catalog.types(), lasting.caughtUp()));
    }

    static Link open(Outlet outlet, Lasting lasting) throws SQLException {
        PostgresSourceConfig config = outlet.config();
        Place place = outlet.place();
        Session session = Session.open(config);
        SlotStream stream = null;
        try {
            Continuity.refuseIfOvertaken(session, config, place);
            Continuity.verify(session, config, place);
            stream = Slot.whenFree(
                    READER_EXIT, () -> SlotStream.open(config, place.lsn(), place.lineage(), place.reach()));
            // Again, now that no other reader can move the slot or write the comment.
            return new Link(outlet, lasting, session, stream, Continuity.verify(session, config, place));
        } catch (SQLException | RuntimeException e) {
            if (stream != null) {
                stream.close();
            }
            session.close();
            throw e;
        }
    }

    Line line() {
        return line;
    }

    SlotStream stream() {
        return stream;
    }

    Publisher publisher() {
        return publisher;
    }

    Watch watch() {
        return watch;
    }

    Roster roster() {
        return roster;
    }

    Herald herald() {
        return herald;
    }

    ChangeReader reader() {
        return reader;
    }

    /** Handles one message, if one is there. */
    boolean read() throws SQLException {
        Message message = messages.next();
        if (message != null) {
            reader.accept(message);
        } else if (!reader.inTransaction()) {
            place.advanceTo(stream.serverLsn());
        }
        return message != null;
    }

    /** The driver does not notice a stream that has ended, and PostgreSQL 18 streams on without its publication. */
    Slot check() throws SQLException {
        Session session = line.session();
        boolean waitsForStandbys = Lineage.waitsForStandbys(session);
        Slot slot = Continuity.usableSlot(session, config);
        place.lineage().noteStandbys(waitsForStandbys, slot.currentLsn(), place.lsn());
        Optional<Publication> expected = Optional.of(new Publication(
                publisher.comment().actions(), true, true, publisher.comment().text()));
        if (slot.reader() != stream.process()
                || !expected.equals(Publication.find(session, config.publicationName()))) {
            if (slot.reader() != stream.process()) {
                Continuity.refuseIfOvertaken(session, config, place);
            }
            Continuity.verify(session, config, place);
            throw slot.reader() != stream.process()
                    ? stream.whyEnded()
                    : new SQLException("The publication has changed", "08006");
        }
        return slot;
    }

    long confirmed() throws SQLException {
        return Continuity.usableSlot(line.session(), config).confirmed();
    }

    /** Call it when the task stops for good. */
    void signOff() {
        try {
            Lineage.signOff(line.session(), config);
        } catch (SQLException e) {
            LOG.debug("The server has not heard that the task has stopped", e);
        }
    }

    @Override
    public void close() {
        stream.close();
        line.session().close();
        messages.close();
    }
}
