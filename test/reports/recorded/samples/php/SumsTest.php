<?php
final class SumsTest extends PHPUnit\Framework\TestCase
{
    public static function numbers(): array { return [[1], [2], [3]]; }

    /** @dataProvider numbers */
    public function testDoubles(int $n): void { $this->assertSame(2 * $n, $n + $n); }

    public function testCarries(): void { $this->assertSame(11, 5 + 5); }

    public function testStores(): void { throw new RuntimeException('no database'); }

    public function testDivides(): void { $this->markTestSkipped('later'); }
}
