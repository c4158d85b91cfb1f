<?xml version="1.0" encoding="UTF-8"?>
<project>
    <name>billing-core</name>
    <version>0.9.0-SNAPSHOT</version>
    <description>Invoices, taxes &amp; refunds</description>
    <url>https://example.org/billing</url>
    <dependencies>
        <!-- keep in step with the server -->
        <dependency>
            <name>slf4j-api</name>
            <version>[2.0,3.0)</version>
        </dependency>
        <dependency>
            <name>postgresql</name>
            <scope>runtime</scope>
        </dependency>
    </dependencies>
</project>
