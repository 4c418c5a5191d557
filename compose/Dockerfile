# One image for every role and command. The build context is the repository's root.
FROM maven:3.9.11-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn -B -ntp -Dquick -Pdistribution -Dmaven.test.skip package \
    && mkdir /opt/thaw \
    && tar -xzf cli/target/thaw-*.tar.gz -C /opt/thaw --strip-components=1

FROM eclipse-temurin:17.0.16_8-jre-noble
RUN useradd --uid 10001 --create-home thaw && install -d -o thaw /data /config
COPY --from=build /opt/thaw /opt/thaw
ENV PATH=/opt/thaw/bin:$PATH
USER 10001
WORKDIR /config
ENTRYPOINT ["thaw"]
CMD ["--help"]
