package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium from the PATH. It can reach nothing but loopback. */
final class Browser implements AutoCloseable {
    private final ChromeDriver driver;

    /** Skips the test if there is no browser, unless {@code -Dthaw.browser.required} is given. */
    Browser() {
        Optional<File> chromium = find("chromium", "chromium-browser", "google-chrome");
        Optional<File> chromedriver = find("chromedriver");
        if (chromium.isEmpty() || chromedriver.isEmpty()) {
            String reason = "The page's test needs chromium and chromedriver on the PATH.";
            assertThat(Boolean.getBoolean("thaw.browser.required")).as(reason).isFalse();
            System.err.println("Skipped: " + reason);
            assumeTrue(false, reason);
        }
        ChromeOptions options = new ChromeOptions()
                .setBinary(chromium.orElseThrow())
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                        "--window-size=1280,1400");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(chromedriver.orElseThrow())
                        .build(),
                options);
    }

    private static Optional<File> find(String... names) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .flatMap(directory -> Stream.of(names).map(name -> Path.of(directory, name)))
                .filter(Files::isExecutable)
                .map(Path::toFile)
                .findFirst();
    }

    void open(URI address) {
        driver.get(address.toString());
    }

    /** Waits until what the selector finds shows all of the texts. */
    void awaitText(String selector, String... texts) {
        Scenario.eventually()
                .untilAsserted(() -> assertThat((String) run(
                                "return [...document.querySelectorAll(arguments[0])].map(node => node.innerText).join()",
                                selector))
                        .as(selector)
                        .contains(texts));
    }

    void click(String selector) {
        Scenario.eventually()
                .ignoreException(StaleElementReferenceException.class)
                .untilAsserted(
                        () -> driver.findElement(By.cssSelector(selector)).click());
    }

    Object run(String script, Object... arguments) {
        return driver.executeScript(script, arguments);
    }

    /** Script errors, failed requests, and whatever the page's security policy blocked. */
    List<String> complaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }
}
