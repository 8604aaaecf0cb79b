<project>
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>sample</groupId><artifactId>sample</artifactId><version>1</version></parent>
  <artifactId>sums</artifactId>
</project>
