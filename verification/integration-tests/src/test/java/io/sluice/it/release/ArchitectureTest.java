package io.sluice.it.release;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    @Test
    void internalPackagesFormNoCycle() {
        slices().matching("io.sluice.(*).internal.(**)")
                .should()
                .beFreeOfCycles()
                .check(Project.CLASSES);
    }

    @Test
    void everyPackageIsSupportedOrSaysThatItIsInternal() {
        classes()
                .that()
                .resideOutsideOfPackage("..internal..")
                .should()
                .resideInAnyPackage(Project.SUPPORTED_PACKAGES.toArray(String[]::new))
                .check(Project.CLASSES);
    }

    @Test
    void onlyTheSupportedPackagesAreExportedToEveryone() {
        Path[] modules = Project.LIBRARIES.stream().map(Project::classesOf).toArray(Path[]::new);

        assertThat(ModuleFinder.of(modules).findAll().stream()
                        .flatMap(module -> module.descriptor().exports().stream())
                        .filter(export -> !export.isQualified())
                        .map(ModuleDescriptor.Exports::source))
                .containsExactlyInAnyOrderElementsOf(Project.SUPPORTED_PACKAGES);
    }

    @Test
    void onlyTheAdapterUsesApachesClient() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.sluice.kafka..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.kafka..")
                .check(Project.CLASSES);
    }

    @Test
    void sequencesAndTransactionsAreDecidedWithoutThreadsSocketsOrClocks() {
        noClasses()
                .that()
                .resideInAPackage("io.sluice.idempotence..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.net..", "java.nio..", "java.time..", "java.util.concurrent..")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class, System.class)
                .check(Project.CLASSES);
    }
}
