import org.junit.Test;

public class WordsTest {
    @Test public void joins() {}
    @Test public void splits() {}
}
