package io.twinrow.jdbc.dialect.portable;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.twinrow.common.admin.Plan;
import io.twinrow.common.table.TableId;
import io.twinrow.jdbc.dialect.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Moving an identity by making its table anew, on the stand-ins. */
class RebuiltIdentitiesTest {
    private static final Set<TableId> ORDERS = Set.of(new TableId("public", "orders"));
    private static final String ROWS = "SELECT id, item FROM orders";
    private static final String TABLES = "SELECT relname FROM pg_class WHERE relname ~ '^orders' AND relkind = 'r'";
    private static final String ATTACHED = """
            SELECT concat_ws(' ', relowner, ARRAY(SELECT unnest(relacl)::text ORDER BY 1), obj_description(oid, 'pg_class'),
              attname, attacl, col_description(oid, attnum))
            FROM pg_class JOIN pg_attribute ON attrelid = oid WHERE relname = 'orders' AND attnum > 0""";

    private StandIn db;
    private Cutover cutover;

    @ParameterizedTest
    @EnumSource(names = {"REDSHIFT", "TERADATA"})
    void theIdentityMovesAndAllElseStays(Vendor vendor) throws Exception {
        create(vendor);
        db.behindTheScenes("""
                DO $$ BEGIN CREATE ROLE user_app; CREATE ROLE role_readers; CREATE ROLE group_clerks;
                  EXCEPTION WHEN duplicate_object THEN NULL; END $$;
                GRANT SELECT, INSERT ON orders TO user_app WITH GRANT OPTION; GRANT SELECT ON orders TO role_readers, PUBLIC;
                GRANT UPDATE (item) ON orders TO group_clerks;
                COMMENT ON TABLE orders IS 'Ada''s'; COMMENT ON COLUMN orders.item IS 'what'""");
        if (vendor == Vendor.REDSHIFT) {
            db.behindTheScenes(
                    "ALTER TABLE orders OWNER TO role_readers",
                    "ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT DELETE ON TABLES TO group_clerks");
        }
        List<String> attached = real(ATTACHED);

        assertThat(cutover.move(30).notes()).singleElement().asString().contains("orders_before_51");

        assertThat(real(ATTACHED)).containsExactlyInAnyOrderElementsOf(attached);
        assertThat(db.query("SELECT id, item FROM orders_before_51")).containsExactlyInAnyOrder("1|a", "41|b", "41|b");
        assertMoved();
    }

    @ParameterizedTest
    @EnumSource(names = {"REDSHIFT", "TERADATA"})
    void aFailureAtAnyStepLeavesTheTableAsItWas(Vendor vendor) throws Exception {
        create(vendor);
        for (String step :
                List.of("TABLE \"public\".\"orders_twinrow_new\" (", "_before_", "INSERT INTO", "COUNT(*)")) {
            db.plant(vendor == Vendor.TERADATA ? step.replace(" (", "\r") : step, new SQLException("cut short"));

            assertThatThrownBy(() -> cutover.move(30)).hasMessageContaining("cut short");
            assertThat(real(TABLES)).as(step).containsExactly("orders");
        }
        cutover.move(30);
        assertMoved();
    }

    @Test
    void theNextRunUndoesWhatAnInterruptionLeft() throws Exception {
        create(Vendor.TERADATA);
        db.plant("TABLE \"public\".\"orders_twinrow_new\" TO", new SQLException("cut short"));
        db.plant("TABLE \"public\".\"orders_before_51\" TO", new SQLException("still cut off"));
        assertThatThrownBy(() -> cutover.move(30)).hasMessageContaining("cut short");
        assertThat(real(TABLES)).containsExactlyInAnyOrder("orders_twinrow_new", "orders_before_51");

        db.behindTheScenes("CREATE TABLE orders (id int)");
        assertThat(cutover.recover().obstacles()).singleElement().asString().contains("orders_before_51");
        db.behindTheScenes("DROP TABLE orders");
        cutover.recover();

        assertThat(real(TABLES)).containsExactly("orders");
        cutover.move(30);
        assertMoved();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            REDSHIFT; CREATE VIEW recent AS TABLE orders;                                      depends on it
            REDSHIFT; INSERT INTO svv_rls_relation VALUES ('public', 'orders');                row-level security
            REDSHIFT; INSERT INTO svv_attached_masking_policy VALUES ('public', 'orders');     masking policy
            REDSHIFT; INSERT INTO svv_datashare_objects VALUES ('OUTBOUND', 'public.orders');  datashare
            TERADATA; INSERT INTO dbc.indicesv VALUES ('public', 'orders', 'N');               hash index
            TERADATA; INSERT INTO dbc.triggersv VALUES ('public', 'orders', 'x', 'N');         a trigger
            TERADATA; INSERT INTO dbc.joinindicesv VALUES ('public', 'orders');                join index
            TERADATA; GRANT TRUNCATE ON orders TO PUBLIC;                                      the right T
            TERADATA; ALTER TABLE orders ADD FOREIGN KEY (id) REFERENCES parent NOT VALID;     foreign key
            """)
    void whereSomethingWouldBeLostTheUserGetsStepsThatWork(Vendor vendor, String setUp, String reason)
            throws Exception {
        create(vendor);
        db.behindTheScenes("CREATE TABLE parent (id int PRIMARY KEY)", setUp);

        String steps = leftToTheUser();

        assertThat(steps).contains(reason);
        db.execute("CREATE TABLE orders_new (id integer "
                + steps.replaceFirst("(?s).*, with (GENERATED .*\\)) on .*", "$1") + ", item varchar(10))");
        Pattern.compile("(?:INSERT INTO|ALTER TABLE|RENAME TABLE) [^;]+")
                .matcher(steps)
                .results()
                .forEach(statement -> db.execute(statement.group()));
        assertMoved();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            REDSHIFT | ALTER TABLE orders ADD line int DEFAULT identity(1, 2, '1,1')  | another of its identities
            TERADATA | ALTER TABLE orders ADD "VALIDTIME" daterange                   | it is temporal
            """)
    void aColumnThatACopyWouldSpoilLeavesTheMoveToTheUser(Vendor vendor, String column, String reason)
            throws Exception {
        create(vendor);
        db.behindTheScenes("CREATE FUNCTION identity(int, int, text) RETURNS int RETURN 1", column);

        assertThat(leftToTheUser()).contains(reason);
    }

    @Test
    void soDoesAUserWhoCannotSeeEveryGrant() throws Exception {
        create(Vendor.REDSHIFT);
        db.respell(" FROM pg_user ", " FROM (SELECT usename, false AS usesuper FROM pg_user) plain ");

        assertThat(leftToTheUser()).contains("only a superuser");
    }

    @Test
    void soDoesADefinitionThatTeradataMayHaveCutOff() throws Exception {
        create(Vendor.TERADATA);
        db.behindTheScenes(IntStream.range(0, 600)
                .mapToObj(n -> "ADD " + "c".repeat(50) + n + " int")
                .collect(joining(", ", "ALTER TABLE orders ", "")));

        assertThat(leftToTheUser()).contains("cut off");
    }

    private String leftToTheUser() throws Exception {
        Plan plan = cutover.move(30);
        assertThat(plan.steps()).isEmpty();
        assertThat(plan.byHand()).hasSize(1);
        return plan.byHand().get(0);
    }

    private void create(Vendor vendor) {
        db = vendor.standIn();
        cutover = new Cutover(db, ORDERS);
        db.execute(
                "CREATE TABLE orders (id integer GENERATED BY DEFAULT AS IDENTITY"
                        + (vendor == Vendor.REDSHIFT ? "(1, 10)" : " (START WITH 1 INCREMENT BY 10)")
                        + ", item varchar(10))",
                "INSERT INTO orders VALUES (1, 'a'), (41, 'b'), (41, 'b')");
    }

    private void assertMoved() throws Exception {
        Plan again = cutover.move(30);
        assertThat(again.steps()).isEmpty();
        assertThat(again.byHand()).isEmpty();
        db.execute("INSERT INTO orders (item) VALUES ('c')", "INSERT INTO orders (item) VALUES ('d')");
        assertThat(db.query(ROWS)).containsExactlyInAnyOrder("1|a", "41|b", "41|b", "51|c", "61|d");
    }

    private List<String> real(String query) throws SQLException {
        try (Connection connection = db.real(db.url())) {
            return new Sql(connection).texts(query);
        }
    }
}
