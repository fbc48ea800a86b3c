import java.nio.file.*;

// Watches its settings while it works in silence.
public class Reload {
    public static void main(String[] args) throws Exception {
        Path.of(".").register(FileSystems.getDefault().newWatchService(), StandardWatchEventKinds.ENTRY_MODIFY);
        System.out.println("migrating");
        Thread.sleep(5000);
    }
}
