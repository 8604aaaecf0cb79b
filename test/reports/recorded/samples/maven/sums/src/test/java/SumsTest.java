import static org.junit.Assert.*;

import org.junit.Ignore;
import org.junit.Test;

public class SumsTest {
    static int tries;

    @Test public void adds() {}
    @Test public void carries() { assertEquals(11, 5 + 5); }
    @Test public void stores() { throw new IllegalStateException("no database"); }
    @Test @Ignore public void divides() {}
    @Test public void flaky() { assertTrue(tries++ > 0); }
}
