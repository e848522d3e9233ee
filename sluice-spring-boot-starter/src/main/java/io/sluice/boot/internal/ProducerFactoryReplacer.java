package io.sluice.boot.internal;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.core.type.MethodMetadata;

/**
 * Replaces the definition of Boot's producer factory, under the same name. So Sluice steps in exactly where Boot would
 * have: not if the application has a factory of its own, and not if it has turned Boot's Kafka support off.
 */
final class ProducerFactoryReplacer implements ImportBeanDefinitionRegistrar {
    static final String BOOT_3 = "org.springframework.boot.autoconfigure.kafka.KafkaAutoConfiguration";
    static final String BOOT_4 = "org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration";

    private static final Logger LOG = LoggerFactory.getLogger(ProducerFactoryReplacer.class);
    private static final String BEAN = "kafkaProducerFactory";

    @Override
    public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry registry) {
        String declarer = declarerOfFactory(registry);
        if (!declarer.equals(BOOT_3) && !declarer.equals(BOOT_4)) {
            LOG.info("Spring Boot declares no Kafka producer factory here, so the starter switches none. "
                    + "A factory of your own runs on Sluice if it is a SluiceProducerFactory");
            return;
        }
        RootBeanDefinition sluices = new RootBeanDefinition();
        sluices.setBeanClass(declarer.equals(BOOT_3) ? Boot3Factory.class : Boot4Factory.class);
        sluices.setUniqueFactoryMethodName(BEAN);
        sluices.setAutowireMode(AbstractBeanDefinition.AUTOWIRE_CONSTRUCTOR);
        registry.removeBeanDefinition(BEAN);
        registry.registerBeanDefinition(BEAN, sluices);
        LOG.info("Switched {} to Sluice", BEAN);
    }

    /** The class whose {@code @Bean} method declares the factory, or "". */
    private static String declarerOfFactory(BeanDefinitionRegistry registry) {
        if (registry.containsBeanDefinition(BEAN)
                && registry.getBeanDefinition(BEAN) instanceof AnnotatedBeanDefinition definition) {
            MethodMetadata method = definition.getFactoryMethodMetadata();
            if (method != null) return method.getDeclaringClassName();
        }
        return "";
    }
}
