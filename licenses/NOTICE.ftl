<#-- The template of META-INF/NOTICE in the jars that bundle libraries. -->
Sluice is under the Apache License, Version 2.0, which is in META-INF/LICENSE.

This jar also holds the libraries below, in whole or in part. Their own licences and notices, and those of the
native code inside them, are in META-INF/licenses. A library with nothing there is under the Apache License,
Version 2.0, and comes with no notice.
<#list dependencyMap as entry>
<#assign library = entry.getKey()/>

${library.groupId}:${library.artifactId}:${library.version}
<#list entry.getValue() as licence>
  ${licence}
</#list>
</#list>
