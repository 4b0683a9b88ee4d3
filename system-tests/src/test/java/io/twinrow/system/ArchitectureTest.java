package io.twinrow.system;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.twinrow.cli.cluster.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final int LONGEST_FILE = 500;
    private static final int MOST_CONNECTOR_TYPES = 15;
    private static final String EVERYWHERE = "java javax org.jspecify org.apache.kafka.common";
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("io.twinrow");

    /** Of Connect, a worker gives its plugins only the API. A name that no class uses must leave the list. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            common   | connector data errors header source                    | org.slf4j
            postgres | connector errors source storage                        | org.slf4j io.twinrow.common org.apache.kafka.clients org.postgresql
            ibmi     | connector source storage                               | org.slf4j io.twinrow.common org.apache.kafka.clients com.ibm.as400
            jdbc     | connector data errors header sink                      | org.slf4j io.twinrow.common org.apache.kafka.clients org.postgresql org.mariadb com.ibm.as400 com.microsoft.sqlserver
            smt      | components connector data header sink transforms       | io.twinrow.common
            avro     | components data errors storage                         | org.slf4j org.apache.avro com.fasterxml.jackson
            cli      | source transforms                                      | io.twinrow.common io.twinrow.postgres io.twinrow.ibmi io.twinrow.jdbc io.twinrow.smt io.twinrow.embedded io.twinrow.simulated org.apache.kafka.clients org.apache.kafka.metadata com.fasterxml.jackson com.sun.net.httpserver picocli
            """)
    void aModuleUsesJustWhatItMay(String module, String ofConnect, String others) {
        String own = "io.twinrow." + module;
        List<String> listed = Stream.concat(words(ofConnect).map("org.apache.kafka.connect."::concat), words(others))
                .toList();
        List<String> used = PRODUCT.that(resideInAPackage(own + "..")).stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .map(dependency -> dependency.getTargetClass().getBaseComponentType())
                .filter(type -> !type.isPrimitive())
                .map(JavaClass::getName)
                .filter(name -> words(own + ' ' + EVERYWHERE).noneMatch(root -> name.startsWith(root + '.')))
                .map(name -> listed.stream()
                        .filter(root -> name.startsWith(root + '.'))
                        .findAny()
                        .orElse(name))
                .distinct()
                .toList();

        assertThat(used).containsExactlyInAnyOrderElementsOf(listed);
    }

    private static Stream<String> words(String text) {
        return Stream.of(text.split(" "));
    }

    @Test
    void noModulesOrPackagesDependOnEachOtherInACircle() {
        slices().matching("io.twinrow.(**)").should().beFreeOfCycles().check(PRODUCT);
        slices().matching("io.twinrow.(*)..").should().beFreeOfCycles().check(PRODUCT);
    }

    /** Counts what the compiled code uses, imported or not. */
    @Test
    void theCommandsKnowFewOfTheConnectorsTypes() {
        List<String> known = PRODUCT.that(resideInAPackage("io.twinrow.cli..")).stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .map(dependency -> dependency.getTargetClass().getBaseComponentType())
                .filter(resideInAnyPackage("io.twinrow.jdbc..", "io.twinrow.postgres..", "io.twinrow.ibmi.."))
                .map(JavaClass::getName)
                .distinct()
                .toList();
        assertThat(known).hasSizeBetween(1, MOST_CONNECTOR_TYPES).noneMatch(name -> name.contains(".dialect."));
    }

    @Test
    void noJavaFileIsLong() throws IOException {
        Map<Path, Integer> lengths = new TreeMap<>();
        try (Stream<Path> modules = Files.list(Installation.current().home())) {
            for (Path sources : modules.map(module -> module.resolve("src"))
                    .filter(Files::isDirectory)
                    .toList()) {
                try (Stream<Path> files = Files.walk(sources)) {
                    for (Path file : files.filter(path -> path.toString().endsWith(".java"))
                            .toList()) {
                        lengths.put(file, Files.readAllLines(file).size());
                    }
                }
            }
        }
        assertThat(lengths)
                .isNotEmpty()
                .allSatisfy((file, lines) ->
                        assertThat(lines).as("lines in %s", file).isLessThanOrEqualTo(LONGEST_FILE));
    }

    @Test
    void onlyTheListOfEnginesKnowsADialect() {
        noClasses()
                .that()
                .resideInAPackage("io.twinrow.jdbc..")
                .and()
                .resideOutsideOfPackage("io.twinrow.jdbc.dialect.*")
                .and()
                .doNotHaveSimpleName("Engines")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.twinrow.jdbc.dialect.*")
                .check(PRODUCT);
    }

    @Test
    void onlyDecodingKnowsOtherProducers() {
        classes()
                .that()
                .resideInAPackage("io.twinrow.jdbc.foreign")
                .should()
                .onlyHaveDependentClassesThat()
                .haveNameMatching("io.twinrow.jdbc.(foreign\\..*|Session|intake.Decoder)")
                .check(PRODUCT);
    }

    @Test
    void dialectsKnowNothingOfTheSinksPath() {
        String below = "io.twinrow.jdbc.dialect.. io.twinrow.jdbc.schema io.twinrow.jdbc.config"
                + " io.twinrow.jdbc.conflict io.twinrow.jdbc.fold io.twinrow.jdbc.foreign";
        noClasses()
                .that()
                .resideInAnyPackage(below.split(" ", -1))
                .should()
                .dependOnClassesThat(
                        resideInAPackage("io.twinrow.jdbc..").and(resideOutsideOfPackages(below.split(" ", -1))))
                .check(PRODUCT);
    }
}
