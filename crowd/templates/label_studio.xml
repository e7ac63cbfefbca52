<View>
  <Header value="{{ task.question }}" size="3"/>
{% if task.instructions %}
  <Header value="{{ task.instructions }}" size="5"/>
{% endif %}
  <Text name="text" value="$text"/>
  <Choices name="label" toName="text" choice="single" required="true">
{% for label in task.labels %}
    <Choice value="{{ label }}"/>
{% endfor %}
    <Choice value="{{ cant_tell }}"/>
  </Choices>
{% for label, description in task.descriptions.items() %}
  <Header value="{{ label }}: {{ description }}" size="5"/>
{% endfor %}
{% for text, label in task.examples.items() %}
  <Header value="Example of {{ label }}: {{ text }}" size="5"/>
{% endfor %}
</View>
